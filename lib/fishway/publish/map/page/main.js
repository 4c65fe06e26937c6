// Every action changes the URL, and `render` makes the page show what the URL says.

import * as maplibre from "./libraries/maplibre-gl.mjs";
import { enableClicks } from "./clicks.js";
import { showCrossing } from "./crossing.js";
import { byId, element, notice } from "./dom.js";
import { mapStyle } from "./layers.js";
import { showCredits, showLegend } from "./legend.js";
import { showRanking } from "./ranking.js";
import { openRelease } from "./release.js";
import { enableSearch } from "./search.js";
import { addImages } from "./symbols.js";
import { camera, cameraText, readView, writeView } from "./view.js";

const CROSSING_ZOOM = 13;

const report = (error) => notice(error.message, "error");
addEventListener("unhandledrejection", (event) => report(event.reason));
const stop = (error) => {
  report(error);
  throw error;
};

const release = await openRelease(report).catch(stop);
const species = () => release.species.find(({ code }) => code === readView().species?.toLowerCase()) ?? release.species[0];

showLegend(release.legend);
export const map = await createMap().catch(stop);

// Clear of the legend, unless the map is too narrow to spare its width.
function fit() {
  const legend = byId("legend").open && byId("map").offsetWidth > 600 ? byId("legend").offsetWidth : 0;
  return { padding: { top: 32, bottom: 32, left: 32, right: 32 + legend }, maxZoom: 14.5, maxDuration: 2500 };
}

async function createMap() {
  maplibre.addProtocol("pmtiles", new pmtiles.Protocol().tile);
  const created = new maplibre.Map({
    container: "map",
    style: { version: 8, sources: {}, layers: [] },
    ...(camera(readView().map) ?? { bounds: release.bounds, fitBoundsOptions: fit() }),
    minZoom: 3,
    maxZoom: 17,
    maxPitch: 0,
    dragRotate: false,
    attributionControl: false,
  });
  created.touchZoomRotate.disableRotation();
  created.keyboard.disableRotation();
  created.addControl(new maplibre.NavigationControl({ showCompass: false }), "top-left");
  created.addControl(new maplibre.ScaleControl());
  created.on("error", (event) => report(event.error));
  created.on("moveend", () => writeView({ map: cameraText(created) }));
  await created.once("style.load");
  addImages(created, release.legend);
  return created;
}

function change(changes, options) {
  writeView(changes, options);
  return render();
}

function openSheet(open) {
  byId("sheet").setAttribute("aria-expanded", open);
}

const actions = {
  species,
  sortBy: (sort) => change({ sort }),
  closeCrossing: () => change({ crossing: null }, { step: true }),
  goToStream: (bounds) => map.fitBounds(bounds, fit()),
  async openCrossing(id) {
    openSheet(true);
    const crossing = await change({ crossing: id }, { step: true });
    byId("crossing").focus();
    return crossing;
  },
  async goToCrossing(id) {
    const crossing = await actions.openCrossing(id);
    if (crossing) map.flyTo({ center: crossing.point, zoom: Math.max(map.getZoom(), CROSSING_ZOOM), speed: 2 });
  },
};

let newestRender = 0;

async function render() {
  const thisRender = ++newestRender;
  const view = readView();
  const chosen = species();
  const crossing = view.crossing ? await release.crossing(view.crossing) : null;
  const below = await Promise.all((crossing?.below ?? []).map(release.crossing));
  const ranking = await release.ranking(chosen.code);
  if (thisRender !== newestRender) return null;

  if (view.crossing && !crossing) notice(`This map has no crossing ${view.crossing}.`);
  popup.remove();
  map.setStyle(mapStyle(release, chosen, crossing));
  byId("species").value = chosen.code;
  byId("crossing").hidden = !crossing;
  byId("ranking").inert = Boolean(crossing);
  showRanking(release, chosen, ranking, view.sort, actions);
  if (crossing) showCrossing(release, chosen, crossing, below.filter(Boolean), actions);
  return crossing;
}

async function followUrl() {
  const position = camera(readView().map);
  if (position) map.jumpTo(position);
  const crossing = await render();
  if (crossing && !position) map.jumpTo({ center: crossing.point, zoom: CROSSING_ZOOM });
  writeView({ map: cameraText(map) });
}

const { synthetic, stale_groups: inside, stale_groups_outside: outside = [] } = release.manifest;
const stale = [...inside, ...outside];
if (synthetic) notice("Synthetic basin: no real stream is shown.");
if (stale.length) notice(`Stale or not modelled when this map was built: ${stale.join(", ")}.`);

byId("species").append(...release.species.map(({ code, name }) => element("option", { value: code }, name)));
byId("species").onchange = (event) => change({ species: event.target.value });
byId("sheet").onclick = () => openSheet(byId("sheet").getAttribute("aria-expanded") !== "true");
addEventListener("popstate", followUrl);
showCredits(release.manifest);
enableSearch(release, actions);
const popup = enableClicks(map, release.legend, actions);
await followUrl();
