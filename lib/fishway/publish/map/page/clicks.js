// A click on the map opens a crossing's panel, or says what is there and where that is.

import { Popup } from "./libraries/maplibre-gl.mjs";
import { degreesText, directions, utmText } from "./coordinates.js";
import { button, element } from "./dom.js";
import { ROADS } from "./land.js";
import { collection } from "./layers.js";
import { NATURAL, kind } from "./symbols.js";
import { joined, sentence } from "./words.js";

const REACH_PX = 9;
const STREAMS = ["streams", "intermittent"];
// How much nearer than its middle each kind of thing counts as being.
const HEAD_START_PX = { listed: 8, crossings: 8, barriers: 5, streams: 2, intermittent: 2 };

function distanceToSegment(point, from, to) {
  const along = to.sub(from);
  const offset = point.sub(from);
  const share = (offset.x * along.x + offset.y * along.y) / (along.x ** 2 + along.y ** 2) || 0;
  return point.dist(from.add(along.mult(Math.min(Math.max(share, 0), 1))));
}

function distanceTo(map, point, { type, coordinates }) {
  const lines = { Point: [[coordinates]], LineString: [coordinates] }[type] ?? coordinates;
  // The map may be showing another copy of the world than the one that the feature is in.
  const onScreen = ([lng, lat]) => map.project([lng + 360 * Math.round((map.getCenter().lng - lng) / 360), lat]);
  let nearest = Infinity;
  for (const line of lines) {
    const vertices = line.map(onScreen);
    vertices.forEach((vertex, index) => {
      nearest = Math.min(nearest, distanceToSegment(point, vertex, vertices[index + 1] ?? vertex));
    });
  }
  return nearest;
}

function near(map, point, layers) {
  const box = [point.sub({ x: REACH_PX, y: REACH_PX }), point.add({ x: REACH_PX, y: REACH_PX })];
  return map.getLayer("streams") ? map.queryRenderedFeatures(box, { layers }) : [];
}

function featureAt(map, point) {
  const found = near(map, point, [...Object.keys(HEAD_START_PX), ...Object.keys(ROADS)]).map((feature) => {
    return { feature, distance: distanceTo(map, point, feature.geometry) - (HEAD_START_PX[feature.layer.id] ?? 0) };
  });
  return found.sort((a, b) => a.distance - b.distance)[0]?.feature ?? near(map, point, ["waters"])[0];
}

const heading = (text) => element("strong", {}, text);
const line = (...content) => element("p", {}, content);

function naturalBarrier({ id, name, barrier_source: source, barrier_subtype: subtype, blocks_species: species }) {
  return [
    heading(name ?? kind(NATURAL, source).label),
    subtype && line(sentence(subtype)),
    line(`Blocks ${species.toUpperCase().replaceAll(";", ", ")}`),
    element("small", {}, id),
  ];
}

function whyClosed(species, properties, { goToPoint }) {
  if (species.absent_from?.includes(properties.group)) return line("It is not recorded in this watershed group.");
  const closedBy = properties[`closed_by_${species.access_model}`];
  if (!closedBy) return line(species.absent_from ? "A barrier downstream closes it." : "It is absent, or a natural barrier closes it.");
  const [source, longitude, latitude, ...name] = closedBy.split(";");
  const { label } = kind(NATURAL, source);
  const words = name.join(";") || label;
  return line("Closed by: ", button("link", () => goToPoint([Number(longitude), Number(latitude)], words), words));
}

function reach({ habitats, below, closed }, species, properties, actions) {
  const code = properties[`mapping_code_${species.code}`] ?? "";
  const tokens = code.split(";");
  const label = (entries) => entries.find(({ token }) => tokens.includes(token))?.label;
  const isReached = Boolean(label(below));
  const words = [label(habitats), isReached ? `${label(below)} downstream` : closed.label, tokens.includes("INTERMITTENT") && "intermittent"];
  const barrier = properties.barrier_below;
  return [
    heading(properties.gnis_name ?? "Unnamed stream"),
    line(`${species.name}: ${joined(words).toLowerCase()}`),
    code && line(element("code", {}, code)),
    !isReached && whyClosed(species, properties, actions),
    isReached && barrier && button("link", () => actions.goToCrossing(barrier), "Nearest barrier below"),
    properties.id && element("small", {}, `Segment ${properties.id}`),
  ];
}

function land({ kind: sort, name }) {
  const label = ROADS[sort]?.label ?? sentence(sort);
  return [heading(name ?? label), name && line(label)];
}

// Every piece of a segment, which tiles may have cut. Where segments are merged, the line that was clicked.
function piecesOf(map, feature) {
  const { id } = feature.properties;
  const pieces = id ? map.queryRenderedFeatures({ layers: STREAMS, filter: ["==", ["get", "id"], id] }) : [feature];
  return pieces.map(({ geometry, properties }) => ({ type: "Feature", geometry, properties: { ...properties } }));
}

export function enableClicks(map, legend, actions) {
  const popup = new Popup({ closeOnClick: false, focusAfterOpen: false, maxWidth: "250px" });
  const mark = (features) => map.getSource("clicked")?.setData(collection(features));
  popup.on("close", () => mark([]));

  function tell(point, content = []) {
    const where = element("div", { className: "where" }, line(degreesText(point)), line(`UTM ${utmText(point)}`), directions(point));
    popup.setLngLat(point).setDOMContent(element("div", {}, content, where)).addTo(map);
  }

  // On a phone the map is hardly larger than the popup.
  function bringIntoView() {
    const box = popup.getElement().getBoundingClientRect();
    const frame = map.getContainer().getBoundingClientRect();
    const beyond = (low, high) => Math.min(box[low] - frame[low] - 4, Math.max(box[high] - frame[high] + 4, 0));
    const shift = [beyond("left", "right"), beyond("top", "bottom")];
    if (shift.some(Boolean)) map.panBy(shift);
  }

  function ask(point) {
    popup.remove();
    const feature = featureAt(map, point);
    const layer = feature?.layer.id;
    if (["crossings", "listed"].includes(layer)) return void actions.openCrossing(feature.properties.id);
    const where = map.unproject(point).toArray();
    if (!feature) tell(where);
    else if (layer === "barriers") tell(where, naturalBarrier(feature.properties));
    else if (!STREAMS.includes(layer)) tell(where, land(feature.properties));
    else {
      tell(where, reach(legend, actions.species(), feature.properties, actions));
      mark(piecesOf(map, feature));
    }
    bringIntoView();
  }

  map.on("mousemove", ({ point }) => {
    map.getCanvas().style.cursor = near(map, point, Object.keys(HEAD_START_PX)).length ? "pointer" : "";
  });
  map.on("click", ({ point }) => ask(point));
  map.getCanvas().addEventListener("keydown", (event) => {
    if (event.key === "Enter") ask(map.project(map.getCenter()));
  });
  return {
    showPoint: (point, name) => tell(point, name && heading(name)),
    close: () => popup.isOpen() && Boolean(popup.remove()),
  };
}
