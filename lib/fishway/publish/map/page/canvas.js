// The MapLibre map: its controls, its camera, and what becomes of tiles that fail.

import * as maplibre from "./libraries/maplibre-gl.mjs";
import { byId } from "./dom.js";
import { legendCoversMap } from "./legend.js";
import { hasNotice, notice, setLoading, trouble } from "./notices.js";
import { addImages } from "./symbols.js";
import { camera, cameraText, readView, writeView } from "./view.js";

export const SITE_ZOOM = 13;

// Clear of the legend, unless the map is too narrow to spare its width.
export function fitting() {
  const legend = byId("legend").open && !legendCoversMap() ? byId("legend").offsetWidth : 0;
  const edge = Math.min(40, byId("map").offsetHeight / 8, byId("map").offsetWidth / 8);
  return { padding: { top: edge, bottom: edge, left: edge, right: edge + legend }, maxZoom: 14.5, maxDuration: 2500 };
}

// The reader remembers a failure for good, so trying again takes a new one.
const newTileReader = () => maplibre.addProtocol("pmtiles", new pmtiles.Protocol().tile);

// Sources are made anew, since MapLibre never finishes reloading a tile that failed.
export function retryTiles(map) {
  const failed = ["tiles", "base"].filter(hasNotice);
  if (!failed.length) return;
  for (const topic of failed) notice(topic, null);
  newTileReader();
  const style = map.getStyle();
  map.setStyle({ ...style, sources: {}, layers: [] });
  map.setStyle(style);
}

function watch(map) {
  const retry = () => retryTiles(map);
  map.on("error", ({ error, sourceId }) => {
    if (sourceId === "base") trouble("base", new Error("The base map cannot be reached. It needs the internet."), retry);
    else if (sourceId) trouble("tiles", new Error(`Part of the map could not be loaded: ${error.message}`), retry);
    else trouble("map", error);
    // A failed tile draws nothing, so the map would not otherwise come to rest.
    map.triggerRepaint();
  });
  addEventListener("online", retry);
  map.on("dataloading", () => setLoading("tiles", true));
  map.on("idle", () => setLoading("tiles", false));
  map.on("moveend", () => writeView({ map: cameraText(map) }));
}

function ownPosition() {
  const control = new maplibre.GeolocateControl({ trackUserLocation: true, positionOptions: { enableHighAccuracy: true } });
  control.on("geolocate", () => notice("position", null));
  control.on("error", () => {
    trouble("position", new Error("Your position is not available. Allow this page to use it; that takes an https address."));
  });
  return control;
}

export async function createMap(release) {
  newTileReader();
  const map = new maplibre.Map({
    container: "map",
    style: { version: 8, transition: { duration: 0 }, sources: {}, layers: [] },
    ...(camera(readView().map) ?? { bounds: release.bounds, fitBoundsOptions: fitting() }),
    minZoom: 3,
    maxZoom: 17,
    maxPitch: 0,
    fadeDuration: 0, // each frame of a fade draws the whole map, which an old phone feels
    dragRotate: false,
    attributionControl: false,
    locale: { "Map.Title": "Map. Arrow keys move it, and Enter asks about its middle." },
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new maplibre.NavigationControl({ showCompass: false }), "top-left");
  map.addControl(ownPosition(), "top-left");
  map.addControl(new maplibre.ScaleControl());
  watch(map);
  await map.once("style.load");
  addImages(map, release.legend);
  return map;
}
