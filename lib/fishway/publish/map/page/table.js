// A table of crossings that sorts and filters. The ranking and the sites to assess are each one.

import { button, element, quiet } from "./dom.js";
import { costOf, entry, tickBox } from "./rows.js";
import { STATUSES, kind } from "./symbols.js";
import { count, counted } from "./words.js";

const ROWS_AT_A_TIME = 100;

function statusWords(release, crossing) {
  const status = release.statusToday(crossing);
  const isUnassessed = crossing.source === "MODELLED CROSSINGS" && release.blocks(status);
  return isUnassessed ? "Potential, not assessed" : kind(STATUSES, status).label;
}

const filtersOf = (release) => [
  { name: "status", label: "Status", any: "Any status", valueOf: (crossing) => statusWords(release, crossing) },
  { name: "road", label: "Road class", any: "Any road", valueOf: (crossing) => crossing.road_class ?? "Not recorded" },
];

const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export const filtered = (release, rows, view) =>
  rows.filter((row) => filtersOf(release).every(({ name, valueOf }) => !view[name] || same(valueOf(row), view[name])));

function filterChoices(release, rows, view, { change }) {
  const choice = ({ name, label, any, valueOf }) => {
    const values = [...new Set(rows.map(valueOf))].sort();
    const chosen = view[name] && (values.find((value) => same(value, view[name])) ?? view[name]);
    const options = [...new Set([...values, chosen])].filter(Boolean).map((value) => element("option", { value }, value));
    const onchange = (event) => change({ [name]: event.target.value });
    const select = element("select", { name, ariaLabel: label, onchange }, element("option", { value: "" }, any), options);
    return Object.assign(select, { value: chosen ?? "" });
  };
  return element("div", { className: "filters" }, filtersOf(release).map(choice));
}

function sorted(rows, key, descending) {
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b) * (descending ? -1 : 1);
  const blank = (row) => (row[key] ?? null) === null;
  return rows.toSorted((a, b) => (blank(a) || blank(b) ? blank(a) - blank(b) : compare(a[key], b[key])));
}

// `first` is the direction of a column's first sort: the best on top.
function headings(columns, sortedBy, descending, { change }) {
  return columns.map(({ key, label, first = "" }) => {
    const isCurrent = key === sortedBy;
    const next = (isCurrent ? (descending ? "" : "-") : first) + key;
    const sorter = Object.assign(button("", () => change({ sort: next }), label), { name: `sort-${key}` });
    const heading = element("th", { scope: "col" }, sorter);
    if (isCurrent) heading.ariaSort = descending ? "descending" : "ascending";
    return heading;
  });
}

// A column has the `key` that it sorts by, a `label`, and a `cell` for each row; the second is the crossing itself.
export function crossingTable(release, { candidates, barriers }, view, actions, { columns, note = () => null }) {
  const [rank, ...figures] = columns;
  const all = [rank, { key: "stream", label: "Crossing" }, ...figures];
  const { key } = all.find((column) => [column.key, `-${column.key}`].includes(view.sort)) ?? rank;
  const descending = view.sort === `-${key}`;
  const rows = sorted(filtered(release, barriers, view), key, descending);

  const row = (crossing) =>
    element(
      "tr",
      { onclick: (event) => event.target.closest("button, label") || actions.goToCrossing(crossing.id) },
      element("td", {}, tickBox(release, crossing, actions)),
      element("td", {}, rank.cell(crossing)),
      element("td", {}, entry(release, crossing, actions, costOf(release, crossing), note(crossing))),
      figures.map(({ cell }) => element("td", {}, cell(crossing))),
    );
  const body = element("tbody", {}, rows.slice(0, ROWS_AT_A_TIME).map(row));
  const more = button("link", showMore, "Show more");
  more.hidden = rows.length <= ROWS_AT_A_TIME;
  function showMore() {
    const added = rows.slice(body.children.length, body.children.length + ROWS_AT_A_TIME).map(row);
    body.append(...added);
    added[0].querySelector("button").focus();
    more.hidden = body.children.length === rows.length;
    actions.showTicks();
  }

  const isCut = barriers.length < candidates;
  const listed = isCut ? `the best ${count(barriers.length)} of ${counted(candidates, "crossing")}` : counted(candidates, "crossing");
  const fixHeading = element("th", { scope: "col" }, "Fix");
  return [
    filterChoices(release, barriers, view, actions),
    quiet(rows.length < barriers.length ? `Showing ${count(rows.length)} of ${listed}.` : `Showing ${listed}.`),
    element("table", {}, element("thead", {}, element("tr", {}, fixHeading, headings(all, key, descending, actions))), body),
    more,
  ];
}
