// The user's own choice of barriers: its list, and the tally that stays in sight.

import { button, byId, definitions, element, fill, quiet } from "./dom.js";
import { costOf, crossingList } from "./rows.js";
import { STAGES } from "./scenario.js";
import { counted, kilometres, money } from "./words.js";

function totalCost(release, { cost, ticked, uncosted }) {
  if (uncosted.length === ticked.length) return "no cost known";
  return money(cost, release.currency) + (uncosted.length ? ` and ${uncosted.length} with no cost` : "");
}

export function showTally(release, scenario, { change }) {
  const { ticked, km, inTheWay } = scenario;
  byId("tally").hidden = !ticked.length;
  fill(
    byId("tally"),
    button(
      "",
      () => change({ list: "ticked", crossing: null, place: null }, { step: true }),
      `${ticked.length} ticked: `,
      element("strong", {}, `${kilometres(km.at(-1))} km`),
      " opened, ",
      element("strong", {}, totalCost(release, scenario)),
      inTheWay.length > 0 && element("small", {}, `${counted(inTheWay.length, "barrier")} below still in the way`),
    ),
  );
}

export function tickedPanel(release, { species, scenario }, actions) {
  const { ticked, km, inTheWay } = scenario;
  const title = element("h2", {}, `If these were fixed: ${species.name}`);
  if (!ticked.length) return [title, quiet("Tick barriers in a list, or in a crossing's panel. The link to this page keeps your choice.")];
  const cost = (barrier) => [costOf(release, barrier) ?? "No cost known"];
  const needed = inTheWay.filter(({ status }) => status).map(({ id }) => id);
  return [
    title,
    definitions([...STAGES.map((stage, index) => [stage, `${kilometres(km[index])} km opened`]), ["Cost", totalCost(release, scenario)]]),
    quiet("Every unassessed crossing counts as a barrier here, as in ", element("code", {}, "make scenario"), "."),
    crossingList(release, ticked, actions, cost),
    button("link", () => actions.tickOnly([]), "Untick all"),
    inTheWay.length > 0 && [
      element("h3", {}, "Still in the way"),
      quiet("Fish get to some of the ticked barriers only if these are fixed too."),
      crossingList(release, inTheWay, actions, cost),
      needed.length > 0 && button("link", () => actions.tick(needed, true), "Tick these too"),
    ],
  ];
}
