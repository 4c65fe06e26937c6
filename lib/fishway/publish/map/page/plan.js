// The plan that `make optimize` gives, made when the map was built.

import { button, definitions, element, help, quiet } from "./dom.js";
import { costOf, crossingList } from "./rows.js";
import { counted, joined, kilometres, money, sentence } from "./words.js";

const UNCOSTED_SHOWN = 20;
const STAGE_WORDS = { either: "spawning or rearing", spawning: "spawning", rearing: "rearing" };

function figures(release, plan) {
  const { range, status, unit } = plan;
  const percent = (figure) => `${figure.toFixed(1)}%`;
  const isUncertain = kilometres(range.all_are_barriers) !== kilometres(range.none_is);
  return definitions([
    ["Repairs", counted(plan.barriers.length, "barrier")],
    ["Cost", money(plan.cost, release.currency)],
    [isUncertain ? "Expected gain" : "Gain", `${kilometres(plan.expected)} ${unit}`],
    ["If all unassessed crossings are barriers", isUncertain && `${kilometres(range.all_are_barriers)} ${unit}`],
    ["If none is", isUncertain && `${kilometres(range.none_is)} ${unit}`],
    [
      "Connected",
      status.total_km > 0 && `${percent(status.status_pct_before)} to ${percent(status.status_pct)} of ${kilometres(status.total_km)} weighted km`,
    ],
    ["Goal", plan.goal_pct && percent(plan.goal_pct)],
  ]);
}

export function planPanel(release, { list: plan }, actions) {
  if (!plan) {
    return [
      element("h2", {}, "No plan"),
      quiet(release.no_plan ?? "This release was made without a budget."),
      quiet("Tick barriers in the other lists to make your own."),
    ];
  }
  const part = (title, crossings, words, notes) =>
    crossings.length > 0 && [element("h3", {}, title), words && quiet(words), crossingList(release, crossings, actions, notes)];
  const repair = (barrier) => [joined([costOf(release, barrier), `${kilometres(barrier.gain_km)} ${plan.unit} depend on it`], " · ")];
  const having = (certainty) => plan.barriers.filter((barrier) => barrier.certainty === certainty);
  const ids = plan.barriers.map(({ id }) => id);
  const aim = plan.budget === undefined ? `reach ${plan.goal_pct}%` : `spend ${money(plan.budget, release.currency)}`;
  return [
    element("h2", {}, `A plan to ${aim}`),
    quiet(`${sentence(STAGE_WORDS[plan.stage])} habitat of ${plan.species ?? "all species"}, in ${plan.place}.`),
    plan.is_example && quiet("The budget is an example: build the map with BUDGET= and SPECIES= for your own."),
    figures(release, plan),
    ids.length > 0 && button("link", () => actions.tickOnly(ids), "Tick these, to try changes"),
    part("Confirmed barriers", having("confirmed"), null, repair),
    part("Assess first", having("assess first"), "In the plan, but nobody has confirmed that they are barriers.", repair),
    part("Also assess", plan.also_assess, "Not repaired, but fish must pass them to get to a repair."),
    part("Wanting a cost", plan.wanting_cost.slice(0, UNCOSTED_SHOWN), "These have none, so the plan could not buy them."),
    help("What the plan assumes", definitions(plan.assumptions)),
  ];
}
