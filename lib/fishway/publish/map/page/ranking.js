import { button, byId, element, kilometres } from "./dom.js";
import { structureIcon } from "./symbols.js";

// `first` is the direction of a column's first sort: the best barriers on top.
const COLUMNS = [
  { key: "rank", label: "Rank", first: "" },
  { key: "stream", label: "Stream", first: "" },
  { key: "gain_km", label: "Gain km", first: "-", hint: "Habitat up to the next barriers" },
  { key: "below", label: "Below", first: "", hint: "Barriers downstream" },
];

function sorted(barriers, key, descending) {
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b) * (descending ? -1 : 1);
  const blank = (barrier) => barrier[key] === null;
  return barriers.toSorted((a, b) => (blank(a) || blank(b) ? blank(a) - blank(b) : compare(a[key], b[key])));
}

export function showRanking(release, species, { candidates, barriers }, sort = "rank", { sortBy, goToCrossing }) {
  const column = COLUMNS.find(({ key }) => [key, `-${key}`].includes(sort)) ?? COLUMNS[0];
  const descending = sort === `-${column.key}`;

  const headings = COLUMNS.map(({ key, label, first, hint = "" }) => {
    const current = key === column.key;
    const next = (current ? (descending ? "" : "-") : first) + key;
    const heading = element("th", { scope: "col", title: hint }, button("", () => sortBy(next), label));
    if (current) heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    return heading;
  });
  const rows = sorted(barriers, column.key, descending).map((barrier) => {
    const status = release.conditions.get(barrier.id)?.barrier_status ?? barrier.status;
    return element(
      "tr",
      { onclick: () => goToCrossing(barrier.id) },
      element("td", {}, element("span", { className: `tier tier-${barrier.tier}` }, barrier.tier), barrier.rank),
      element(
        "td",
        {},
        button(
          "entry",
          null,
          structureIcon(release.legend, barrier.source, status),
          element("span", {}, barrier.stream ?? "Unnamed stream", element("small", {}, barrier.id)),
        ),
      ),
      element("td", {}, kilometres(barrier.gain_km)),
      element("td", {}, barrier.below),
    );
  });

  const count = (number) => number.toLocaleString("en-CA");
  const best = barriers.length < candidates ? `The best ${count(barriers.length)} of ` : "";
  const summary = candidates
    ? `${best}${count(candidates)} with habitat above them, in tiers A to D.`
    : "No barrier here has habitat of this species above it.";
  const focused = [...byId("ranking").querySelectorAll("th button")].indexOf(document.activeElement);
  byId("ranking").replaceChildren(
    element("h2", {}, `Barriers ranked: ${species.name}`),
    element("p", { className: "quiet" }, summary),
    element(
      "table",
      { hidden: !candidates },
      element("thead", {}, element("tr", {}, headings)),
      element("tbody", {}, rows),
    ),
  );
  headings[focused]?.firstChild.focus();
}
