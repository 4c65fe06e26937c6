// The barriers as `make rank` orders them.

import { definitions, element, help, quiet } from "./dom.js";
import { crossingTable } from "./table.js";
import { kilometres } from "./words.js";

const SHOWS_AS_NOTHING_KM = 0.005;
const opensNothing = (barrier) => barrier.gain_km < SHOWS_AS_NOTHING_KM;

const HELP = [
  ["Set", "Barriers in a row on one stream that are best fixed together. They share a rank."],
  ["Rank", "A set's place, by the habitat that it opens at once and by all the habitat above it."],
  ["Tier", "A is the best ten sets, B and C the next tens, and D the rest. A barrier that opens nothing itself shows none."],
  ["Gain km", "Spawning or rearing habitat from the barrier up to the next ones."],
  ["Below", "Barriers downstream, which fish must pass first."],
  ["Fix", "Tick barriers to see the habitat that they open together, and the cost."],
];

const COLUMNS = [
  {
    key: "rank",
    label: "Rank",
    cell: (barrier) => [
      barrier.rank,
      !opensNothing(barrier) && element("span", { className: `tier tier-${barrier.tier}` }, barrier.tier),
    ],
  },
  { key: "gain_km", label: "Gain km", first: "-", cell: (barrier) => kilometres(barrier.gain_km) },
  { key: "below", label: "Below", cell: (barrier) => barrier.below },
];

function whyRankedSo(barrier, sets) {
  const set = sets.get(barrier.rank);
  const together = set.reduce((sum, { gain_km: km }) => sum + km, 0);
  if (set.length > 1) return `One of a set of ${set.length}, which opens ${kilometres(together)} km`;
  if (!opensNothing(barrier)) return null;
  const beyond = barrier.upstream_km ? `${kilometres(barrier.upstream_km)} km` : "habitat";
  return `Ranked for the ${beyond} beyond the next barriers`;
}

export function rankingPanel(release, { species, list, view }, actions) {
  const title = element("h2", {}, `Barriers ranked: ${species.name}`);
  if (!list.candidates) return [title, quiet("No barrier here has habitat of this species above it.")];
  const sets = new Map();
  for (const barrier of list.barriers) sets.set(barrier.rank, [...(sets.get(barrier.rank) ?? []), barrier]);
  return [
    title,
    help("Sets, tiers and columns", definitions(HELP)),
    crossingTable(release, list, view, actions, { columns: COLUMNS, note: (barrier) => whyRankedSo(barrier, sets) }),
  ];
}
