// A click on the map opens a crossing's panel, or says in words what a reach or a natural barrier is.

import { Popup } from "./libraries/maplibre-gl.mjs";
import { button, element, sentence } from "./dom.js";
import { NATURAL, kind } from "./symbols.js";

const REACH_PX = 9;

function featureAt(map, point) {
  const box = [point.sub({ x: REACH_PX, y: REACH_PX }), point.add({ x: REACH_PX, y: REACH_PX })];
  const within = (...layers) => (map.getLayer(layers[0]) ? map.queryRenderedFeatures(box, { layers }) : []);
  const distance = (feature) => map.project(feature.geometry.coordinates).dist(point);
  const points = within("crossings", "barriers").sort((a, b) => distance(a) - distance(b));
  return points[0] ?? within("streams", "intermittent")[0];
}

function naturalBarrier({ id, barrier_source, barrier_subtype, blocks_species }) {
  return [
    element("strong", {}, kind(NATURAL, barrier_source).label),
    barrier_subtype && element("p", {}, sentence(barrier_subtype)),
    element("p", {}, `Blocks ${blocks_species.toUpperCase().replaceAll(";", ", ")}`),
    element("small", {}, id),
  ];
}

function reach({ habitats, below, closed }, species, properties, goToCrossing) {
  const tokens = (properties[`mapping_code_${species.code}`] ?? "").split(";");
  const label = (entries) => entries.find(({ token }) => tokens.includes(token))?.label;
  const words = [
    label(habitats),
    label(below) ? `${label(below).toLowerCase()} downstream` : closed.label.toLowerCase(),
    tokens.includes("INTERMITTENT") && "intermittent",
  ];
  const barrier = properties.barrier_below;
  return [
    element("strong", {}, properties.gnis_name ?? "Unnamed stream"),
    element("p", {}, `${species.name}: ${words.filter(Boolean).join(", ").toLowerCase()}`),
    barrier && button("link", () => goToCrossing(barrier), "Nearest barrier below"),
    properties.id && element("small", {}, `Segment ${properties.id}`),
  ];
}

export function enableClicks(map, legend, { species, openCrossing, goToCrossing }) {
  const popup = new Popup({ closeOnClick: false, focusAfterOpen: false });
  map.on("mousemove", ({ point }) => {
    map.getCanvas().style.cursor = featureAt(map, point) ? "pointer" : "";
  });
  map.on("click", ({ point, lngLat }) => {
    popup.remove();
    const feature = featureAt(map, point);
    if (!feature) return;
    if (feature.layer.id === "crossings") return void openCrossing(feature.properties.id);
    const content =
      feature.layer.id === "barriers"
        ? naturalBarrier(feature.properties)
        : reach(legend, species(), feature.properties, goToCrossing);
    popup.setLngLat(lngLat).setDOMContent(element("div", {}, content)).addTo(map);
  });
  return popup;
}
