// All that a view needs is read before any of it is shown, so that a failure leaves the page as it was.

import { baseMaps } from "./land.js";
import { LISTS } from "./panel.js";
import { runScenario } from "./scenario.js";
import { speciesNamed, usualSpecies, whyGrey } from "./species.js";
import { filtered } from "./table.js";
import { idsIn, pinned } from "./view.js";

const SITES_MARKED = 50;

const own = (choices, name) => (Object.hasOwn(choices, name) ? choices[name] : null);

export async function loadState(release, view) {
  const named = view.species && speciesNamed(release, view.species);
  const species = named || usualSpecies(release);
  const listName = own(LISTS, view.list) ? view.list : "ranking";
  const [list, crossing, place, scenario] = await Promise.all([
    LISTS[listName].read(release, species),
    view.crossing && release.crossingByAnyId(view.crossing),
    view.place && release.place(view.place),
    runScenario(release, species, idsIn(view.fix)),
  ]);
  const below = (await Promise.all((crossing?.below ?? []).map(release.crossing))).filter(Boolean);
  const remarks = {
    species: view.species && !named && `This map has no species ${view.species}, so it shows ${species.name}.`,
    grey: whyGrey(release, species, listName === "ranking" ? list : null),
    crossing: view.crossing && !crossing && `This map has no crossing ${view.crossing}.`,
    place: view.place && !place && "This map lacks the place that the link names.",
    ticks: scenario.ignored.length > 0 && `Not ticked, since this map has no such barrier: ${scenario.ignored.join(", ")}.`,
  };
  const baseMap = own(baseMaps(release), view.basemap);
  return { view, species, listName, list, crossing, below, place, scenario, remarks, baseMap, pin: pinned(view.pin) };
}

function listed(release, { view, listName, list, place }) {
  if (place) return place.crossings ?? [];
  if (!list) return [];
  if (listName === "plan") return [...list.barriers, ...list.also_assess];
  const rows = filtered(release, list.barriers, view);
  if (listName === "sites") return rows.slice(0, SITES_MARKED).map((site) => ({ ...site, number: site.rank }));
  return view.status || view.road ? rows : [];
}

// What `mapStyle` draws for a state.
export function onMap(release, state) {
  const { species, listName, list, crossing, place, scenario, baseMap, pin } = state;
  const planned = listName === "plan" && list && !place ? list.barriers.map(({ id }) => id) : null;
  return {
    species,
    place,
    baseMap,
    chosen: [crossing?.point, pin].filter(Boolean),
    listed: listed(release, state),
    ticked: scenario.ticked,
    highlighted: crossing ? [crossing.id] : (planned ?? scenario.opened),
  };
}
