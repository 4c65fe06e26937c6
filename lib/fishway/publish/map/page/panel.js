// The panel: four lists under tabs, with a place and then a crossing lying over them.

import { crossingPanel } from "./crossing.js";
import { button, byId, fill } from "./dom.js";
import { placePanel } from "./place.js";
import { planPanel } from "./plan.js";
import { rankingPanel } from "./ranking.js";
import { showTicks } from "./rows.js";
import { sitesPanel } from "./sites.js";
import { showTally, tickedPanel } from "./ticked.js";

export const LISTS = {
  ranking: { label: "Ranking", read: (release, { code }) => release.ranking(code), panel: rankingPanel },
  sites: { label: "To assess", read: (release, { code }) => release.sites(code), panel: sitesPanel },
  plan: { label: "Plan", read: (release) => release.planned(), panel: planPanel },
  ticked: { label: "Ticked", read: () => null, panel: tickedPanel },
};

const drawnFor = new Map();

export function addTabs({ change }) {
  const tab = ([name, { label }]) =>
    Object.assign(button("", () => change({ list: name, sort: null }, { step: true }), label), { name });
  fill(byId("tabs"), Object.entries(LISTS).map(tab));
}

// A section is drawn again only when what it rests on changes. It then starts at its top, and keeps the focus.
function draw(id, restsOn, content, { keepsPlace = false } = {}) {
  const section = byId(id);
  const key = JSON.stringify(restsOn);
  section.hidden = !restsOn;
  if (drawnFor.get(id) === key) return;
  drawnFor.set(id, key);
  if (!restsOn) return;
  const focused = section.contains(document.activeElement) && document.activeElement;
  fill(section, content());
  if (!keepsPlace) section.scrollTop = 0;
  if (!focused || focused === section) return;
  const controls = [...section.querySelectorAll("button, input, select")];
  const same = controls.find(({ name, value }) => (focused.name ? name === focused.name : value && value === focused.value));
  (same ?? controls[0] ?? byId("tabs").querySelector("[aria-current]")).focus({ preventScroll: true });
}

export function showPanel(release, state, actions) {
  const { view, species, listName, crossing, place, scenario } = state;
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.name === listName ? "true" : null;
  for (const [name, { panel }] of Object.entries(LISTS)) {
    const isTicks = name === "ticked";
    const restsOn = name === listName && (isTicks ? [species.code, view.fix] : [species.code, view.sort, view.status, view.road]);
    draw(name, restsOn, () => panel(release, state, actions), { keepsPlace: isTicks });
  }
  draw("place", place?.key, () => placePanel(release, place, actions));
  draw("crossing", crossing && [crossing.id, species.code, place?.key], () => crossingPanel(release, state, actions));
  byId("lists").inert = Boolean(crossing || place);
  byId("place").inert = Boolean(crossing);
  showTally(release, scenario, actions);
  showTicks(scenario);
}

// A choice that could not be loaded must not look as if it had been.
export function restoreChoices({ view, species, scenario }) {
  byId("species").value = species.code;
  byId("basemap").value = view.basemap ?? "";
  showTicks(scenario);
}
