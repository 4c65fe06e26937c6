// Search: streams, roads, lakes and dams by name, crossings by any id, and coordinates.

import { degreesText, pointIn, utmText } from "./coordinates.js";
import { button, byId, element, fill } from "./dom.js";
import { notice, trouble } from "./notices.js";
import { structureLabel } from "./symbols.js";
import { joined, plain, roadOf } from "./words.js";

const SHOWN = 12;

async function matches(release, typed, { goToPlace, goToCrossing, goToPoint }) {
  const wanted = plain(typed);
  const point = pointIn(typed, release.bounds);
  const atPoint = point ? [{ name: degreesText(point), note: `UTM ${utmText(point)}`, go: () => goToPoint(point) }] : [];
  if (point || !wanted) return atPoint;
  const [streams, crossings, terms] = await Promise.all([
    release.streams(),
    release.crossingsBeginning(typed.toLowerCase()),
    release.termsBeginning(wanted),
  ]);
  const byOwnId = crossings.slice(0, SHOWN).map((crossing) => {
    const note = joined([structureLabel(release.legend, crossing.source), roadOf(crossing), crossing.stream]);
    return ["crossing", crossing.id, crossing.id, note];
  });
  const found = [
    ...streams.filter(({ name }) => plain(name).includes(wanted)).map(({ key, name, group }) => ["place", key, name, `Stream, ${group}`]),
    ...byOwnId,
    ...terms
      .slice(0, 10 * SHOWN)
      .flatMap(([, each]) => each)
      .map(([kind, key, name, note]) => [kind, key, name, kind === "crossing" ? joined([`Crossing ${key}`, note]) : note]),
  ];
  const closeness = ([, , name]) => (plain(name) === wanted ? 0 : plain(name).startsWith(wanted) ? 1 : 2);
  const once = new Map();
  for (const [kind, key, name, note] of found.sort((a, b) => closeness(a) - closeness(b))) {
    if (!once.has(kind + key)) once.set(kind + key, { name, note, go: () => (kind === "place" ? goToPlace : goToCrossing)(key) });
  }
  return [...once.values()].slice(0, SHOWN);
}

export function enableSearch(release, actions) {
  const form = byId("search");
  const input = form.querySelector("input");
  const results = byId("results");
  let newest = 0;

  function close() {
    newest += 1;
    results.hidden = true;
  }

  // Resolves to the matches, or to nothing if a later search has taken its place.
  async function search() {
    const thisSearch = ++newest;
    const typed = input.value.trim();
    const found = await matches(release, typed, actions).catch((error) => trouble("data", error, search));
    if (thisSearch !== newest) return [];
    results.hidden = !typed || !found;
    if (!found) return [];
    notice("data", null);
    const item = (match) => element("li", {}, button("", () => choose(match), element("span", {}, match.name), element("small", {}, match.note)));
    fill(results, found.length ? found.map(item) : element("li", { className: "quiet" }, "Nothing found"));
    return found;
  }

  function choose({ go }) {
    input.focus();
    close();
    go();
  }

  input.oninput = input.onclick = search;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [best] = await search();
    if (best) choose(best);
  };
  form.onkeydown = (event) => {
    if (event.key === "Escape" && !results.hidden) {
      event.preventDefault();
      input.focus();
      close();
    }
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...results.querySelectorAll("button")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  };
  for (const leaving of ["pointerdown", "focusin"]) {
    document.addEventListener(leaving, (event) => form.contains(event.target) || close());
  }
}
