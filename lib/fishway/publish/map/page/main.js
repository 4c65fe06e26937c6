// Every action changes the view, which is in the URL, and the page shows what the view says.

import { SITE_ZOOM, createMap, fitting, retryTiles } from "./canvas.js";
import { enableClicks } from "./clicks.js";
import { byId, element, fill } from "./dom.js";
import { mapStyle } from "./layers.js";
import { legendCoversMap, showBaseMapCredit, showCredits, showLegend } from "./legend.js";
import { closeErrors, notice, setLoading, trouble } from "./notices.js";
import { addTabs, restoreChoices, showPanel } from "./panel.js";
import { openRelease } from "./release.js";
import { showTicks } from "./rows.js";
import { enableSearch } from "./search.js";
import { enableSheet, openSheet } from "./sheet.js";
import { loadState, onMap } from "./state.js";
import { camera, cameraText, differs, idsIn, idsText, readView, writeView } from "./view.js";

const reload = () => location.reload();
const stop = (error) => {
  setLoading("page", false);
  trouble("page", error, reload);
  throw error;
};

enableSheet();
const release = await openRelease((error) => trouble("conditions", error, reload)).catch(stop);
showLegend(release, change);
export const map = await createMap(release).catch(stop);

let shown = null; // the state on the page
let wanted = {}; // changes that are still loading
let newestChange = 0;
const openers = {}; // what had the focus before each panel opened

function show(state) {
  shown = state;
  notice("data", null);
  if (!state.baseMap) notice("base", null);
  for (const [topic, text] of Object.entries(state.remarks)) notice(`about ${topic}`, text);
  popup.close();
  map.setStyle(mapStyle(release, onMap(release, state)));
  retryTiles(map);
  if (state.pin) popup.showPoint(state.pin, state.view.label);
  showPanel(release, state, actions);
  showBaseMapCredit(state.baseMap);
  restoreChoices(state);
}

// Resolves to the new state; or to nothing if it failed, or a later change has taken it over.
async function change(changes, { step = false } = {}) {
  const thisChange = ++newestChange;
  wanted = { ...wanted, ...changes };
  const state = await loadState(release, { ...readView(), ...wanted }).catch((error) => error);
  if (thisChange !== newestChange) return null;
  const made = wanted;
  wanted = {};
  if (state instanceof Error) return fail(state, { ...readView(), ...made });
  writeView(made, { step: step && differs(readView(), made) });
  show(state);
  return state;
}

function fail(error, view) {
  const tryAgain = () => change(view);
  trouble("data", error, tryAgain);
  if (!shown) return null;
  restoreChoices(shown);
  // Back may have changed the URL, which must go on saying what the page shows.
  const emptied = Object.fromEntries(Object.keys(view).map((name) => [name, null]));
  writeView({ ...emptied, ...shown.view, map: cameraText(map) });
  return null;
}

async function openPanel(id, changes) {
  const opener = document.activeElement;
  const state = await change({ pin: null, label: null, ...changes }, { step: true });
  if (!state?.[id]) return null;
  if (!byId(id).contains(opener)) openers[id] = opener;
  openSheet(true);
  map.resize();
  byId(id).focus();
  return state[id];
}

const flyTo = (center) => map.flyTo({ center, zoom: Math.max(map.getZoom(), SITE_ZOOM), speed: 2, maxDuration: 2500 });
const tickedIds = () => ("fix" in wanted ? idsIn(wanted.fix) : shown.scenario.ticked.map(({ id }) => id));

const actions = {
  change,
  species: () => shown.species,
  showTicks: () => showTicks(shown.scenario),
  tickOnly: (ids) => change({ fix: idsText(ids), list: "ticked" }, { step: true }),
  tick: (ids, isTicked) => change({ fix: idsText([...tickedIds().filter((id) => !ids.includes(id)), ...(isTicked ? ids : [])]) }),
  openCrossing: (id) => openPanel("crossing", { crossing: id }),
  async goToCrossing(id) {
    const crossing = await actions.openCrossing(id);
    if (crossing) flyTo(crossing.point);
  },
  async goToPlace(key) {
    const place = await openPanel("place", { place: key, crossing: null });
    if (place) map.fitBounds(place.bounds, fitting());
  },
  async goToPoint([lng, lat], label = null) {
    const pin = `${lat.toFixed(5)},${lng.toFixed(5)}`;
    if (!(await change({ pin, label, crossing: null, place: null }, { step: true }))) return;
    map.getCanvas().focus();
    flyTo([lng, lat]);
  },
  goToBounds(bounds) {
    writeView({}, { step: true });
    map.fitBounds(bounds, fitting());
  },
  async closePanel() {
    const id = shown.crossing ? "crossing" : "place";
    if (!(await change({ [id]: null }, { step: true }))) return;
    const beneath = shown.place ? byId("place") : byId("tabs").querySelector("[aria-current]");
    openers[id]?.focus({ preventScroll: true });
    if (document.activeElement !== openers[id] || openers[id] === document.body) beneath.focus();
  },
};

// Escape closes whatever is on top.
function escape(event) {
  if (event.key !== "Escape" || event.defaultPrevented) return;
  const isInUse = (details) => details.contains(document.activeElement) || details.id === "credits" || legendCoversMap();
  const details = [byId("credits"), byId("legend")].find((each) => each.open && isInUse(each));
  if (details) {
    details.open = false;
    details.firstChild.focus();
  } else if (popup.close()) map.getCanvas().focus();
  else if (!closeErrors() && (shown?.crossing || shown?.place)) actions.closePanel();
}

async function followUrl() {
  wanted = {};
  const position = camera(readView().map);
  if (position) map.jumpTo(position);
  const state = await change({});
  const center = state?.crossing?.point ?? state?.pin;
  if (center && !position) map.jumpTo({ center, zoom: SITE_ZOOM });
  else if (state?.place && !position) map.fitBounds(state.place.bounds, { ...fitting(), animate: false });
  writeView({ map: cameraText(map) });
}

const { synthetic, stale_groups: inside, stale_groups_outside: outside = [] } = release.manifest;
const stale = [...inside, ...outside];
notice("synthetic", synthetic && "Synthetic basin: no real stream is shown.");
notice("stale", stale.length > 0 && `Stale or not modelled when this map was built: ${stale.join(", ")}.`);
if (release.name && !synthetic) document.title = `Fishway: ${release.name}`;

fill(byId("species"), release.species.map(({ code, name }) => element("option", { value: code }, name)));
byId("species").onchange = (event) => change({ species: event.target.value });
addEventListener("popstate", followUrl);
addEventListener("keydown", escape);
addEventListener("online", () => notice("data", null));
addEventListener("unhandledrejection", (event) => trouble("page", event.reason));
addTabs(actions);
showCredits(release.manifest);
enableSearch(release, actions);
const popup = enableClicks(map, release.legend, actions);
await followUrl();
setLoading("page", false);
