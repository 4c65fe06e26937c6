import { button, byId, element } from "./dom.js";
import { STRUCTURES, kind } from "./symbols.js";

const SHOWN = 12;
// People type Francois for François, and seldom the apostrophe or the full stop.
const plain = (text) =>
  text.normalize("NFD").replace(/[\p{Mark}'’.]/gu, "").replace(/[\s-]+/g, " ").trim().toLowerCase();

async function matches(release, typed, { goToStream, goToCrossing }) {
  const wanted = plain(typed);
  const [streams, crossings] = await Promise.all([
    release.streams(),
    release.crossingsBeginning(typed.toLowerCase()),
  ]);
  const closeness = (name) => (plain(name) === wanted ? 0 : plain(name).startsWith(wanted) ? 1 : 2);
  const named = streams
    .filter(([name]) => wanted && plain(name).includes(wanted))
    .map(([name, group, bounds]) => ({ order: closeness(name), name, note: group, go: () => goToStream(bounds) }))
    .sort((a, b) => a.order - b.order);
  const numbered = crossings.slice(0, SHOWN).map(({ id, source, stream }) => ({
    name: id,
    note: [kind(STRUCTURES, source).label, stream].filter(Boolean).join(", "),
    go: () => goToCrossing(id),
  }));
  return (/\d/.test(typed) ? [...numbered, ...named] : [...named, ...numbered]).slice(0, SHOWN);
}

export function enableSearch(release, actions) {
  const form = byId("search");
  const input = form.querySelector("input");
  const results = byId("results");

  async function search() {
    const typed = input.value.trim();
    const found = typed ? await matches(release, typed, actions) : [];
    if (typed !== input.value.trim()) return;
    const items = found.map(({ name, note, go }) => {
      const choose = () => {
        document.activeElement.blur();
        results.hidden = true;
        go();
      };
      return element("li", {}, button("", choose, element("span", {}, name), element("small", {}, note)));
    });
    results.replaceChildren(...(items.length ? items : [element("li", { className: "quiet" }, "Nothing found")]));
    results.hidden = !typed;
  }

  input.oninput = input.onclick = search;
  form.onsubmit = async (event) => {
    event.preventDefault();
    await search();
    results.querySelector("button")?.click();
  };
  form.onkeydown = (event) => {
    if (event.key === "Escape") results.hidden = true;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...results.querySelectorAll("button")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  };
  document.addEventListener("pointerdown", (event) => {
    if (!form.contains(event.target)) results.hidden = true;
  });
}
