// The crossings that nobody has assessed, as `make sites` orders them.

import { definitions, element, help, quiet } from "./dom.js";
import { crossingTable } from "./table.js";
import { kilometres } from "./words.js";

const HELP = [
  ["Order", "The crossings where a visit could settle most come first. The map numbers them."],
  ["Settles km", "Habitat from the crossing up to the next known barriers. Whether fish get there is in doubt until it is visited."],
  ["Below", "Barriers downstream, which fish must pass first."],
  ["Cost", "What a repair would typically cost, should it be a barrier."],
];

const COLUMNS = [
  { key: "rank", label: "Order", cell: (site) => site.rank },
  { key: "settles_km", label: "Settles km", first: "-", cell: (site) => kilometres(site.settles_km) },
  { key: "below", label: "Below", cell: (site) => site.below },
];

export function sitesPanel(release, { species, list, view }, actions) {
  const title = element("h2", {}, `Sites to assess: ${species.name}`);
  if (!list) return [title, quiet("This release is from before Fishway listed sites.")];
  if (!list.candidates) return [title, quiet("No unassessed crossing here has habitat of this species above it.")];
  return [title, help("What the columns mean", definitions(HELP)), crossingTable(release, list, view, actions, { columns: COLUMNS })];
}
