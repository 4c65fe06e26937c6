// A stream, road or lake that was searched for, with its crossings.

import { button, element, quiet } from "./dom.js";
import { costOf, crossingList } from "./rows.js";
import { STATUSES, kind } from "./symbols.js";
import { count, counted, joined, sentence } from "./words.js";

export function placePanel(release, place, actions) {
  const { crossings } = place;
  const notes = (crossing) => [joined([kind(STATUSES, release.statusToday(crossing)).label, costOf(release, crossing)], " · ")];
  const order = place.kind === "stream" ? ", going upstream" : "";
  const shown = crossings?.length < place.count ? `The first ${count(crossings.length)} of ` : "";
  return [
    button("link", actions.closePanel, "← Back to the list"),
    element("h2", {}, place.name),
    quiet(`${sentence(place.kind)} in ${place.group}`),
    crossings?.length > 0 && [
      element("h3", {}, `${shown}${counted(place.count, "crossing")}${order}`),
      crossingList(release, crossings, actions, notes),
    ],
    crossings?.length === 0 && !["lake", "wetland"].includes(place.kind) && quiet("No crossing is recorded on it."),
  ];
}
