// A crossing as a row of a list, and the box that ticks it.

import { button, element } from "./dom.js";
import { structureIcon } from "./symbols.js";
import { joined, money, roadOf, streamOf } from "./words.js";

export const entry = (release, crossing, { goToCrossing }, ...notes) =>
  button(
    "entry",
    () => goToCrossing(crossing.id),
    structureIcon(release.legend, crossing.source, release.statusToday(crossing)),
    element(
      "span",
      {},
      streamOf(crossing),
      element("small", {}, element("span", { className: "id" }, crossing.id), roadOf(crossing) && ` · ${roadOf(crossing)}`),
      notes.filter(Boolean).map((note) => element("small", {}, note)),
    ),
  );

// Its state is set by `showTicks`, so that a list is not drawn again, and does not lose the focus, at each tick.
export function tickBox(release, crossing, { tick }, words) {
  if (!release.blocks(crossing.status)) return element("span", { className: "tick" });
  const onchange = (event) => tick([crossing.id], event.target.checked);
  const box = element("input", { type: "checkbox", value: crossing.id, onchange });
  if (!words) box.ariaLabel = joined([`Fix ${crossing.id}`, crossing.stream]);
  return element("label", { className: "tick" }, box, words);
}

export function showTicks({ ticked }) {
  const ids = new Set(ticked.map(({ id }) => id));
  for (const box of document.querySelectorAll(".tick input")) box.checked = ids.has(box.value);
}

export const costOf = (release, { cost }) => (cost === undefined ? null : money(cost, release.currency));

// `notes` gives the lines under a crossing's name.
export const crossingList = (release, crossings, actions, notes = () => []) =>
  element(
    "ol",
    { className: "crossings" },
    crossings.map((crossing) =>
      element("li", {}, tickBox(release, crossing, actions), entry(release, crossing, actions, ...notes(crossing))),
    ),
  );
