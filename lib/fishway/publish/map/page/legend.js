import { byId, drawing, element } from "./dom.js";
import { ROADS, WATERS, baseMaps } from "./land.js";
import { HIGHLIGHT, MARK, NATURAL, icon, structureIcon, structureLabel } from "./symbols.js";
import { joined } from "./words.js";

const ROOMY_PX = 1000;

const sample = (...shapes) => drawing("svg", { viewBox: "0 0 26 20", "aria-hidden": true }, ...shapes);
const line = (colour, width, dashes) =>
  drawing("path", { d: "M1 10h24", stroke: colour, "stroke-width": width, "stroke-dasharray": dashes?.join(" ") ?? "none" });
const stroke = (...look) => sample(line(...look));
const ring = (fill) => sample(drawing("circle", { cx: 13, cy: 10, r: 7, fill, stroke: MARK, "stroke-width": 2 }));
const road = ({ edge, middle, width, dashes, middleDashes }) =>
  sample(line(edge, width + 0.6, dashes), middle ? line(middle, width - 1.2, middleDashes) : "");

const group = (title, entries) =>
  element(
    "section",
    {},
    element("h3", {}, title),
    element("ul", {}, entries.map(([symbol, label]) => element("li", {}, symbol, label))),
  );

function structures(legend) {
  const inLegend = (token) => legend.below.find((below) => below.token === token).label;
  return [
    ["MODELLED CROSSINGS", "POTENTIAL", inLegend("MODELLED")],
    ["PSCIS", "BARRIER", inLegend("ASSESSED")],
    ["PSCIS", "POTENTIAL", "Assessed as potential"],
    ["CABD", "BARRIER", inLegend("DAM")],
    ["other", "BARRIER", structureLabel(legend, "other")],
    ["PSCIS", "PASSABLE", "Passable, of any shape"],
    ["PSCIS", "UNKNOWN", "Status unknown"],
  ].map(([source, status, label]) => [structureIcon(legend, source, status), label]);
}

function baseMapChoice(release, change) {
  const options = Object.entries(baseMaps(release)).map(([value, { label }]) => element("option", { value }, label));
  const onchange = (event) => change({ basemap: event.target.value });
  return element(
    "section",
    {},
    element("h3", {}, element("label", { htmlFor: "basemap" }, "Base map (needs internet)")),
    element("select", { id: "basemap", onchange }, element("option", { value: "" }, "None"), options),
  );
}

export const legendCoversMap = () => byId("map").offsetWidth < ROOMY_PX - 380 || innerHeight < 480;

export function showLegend(release, change) {
  const { legend } = release;
  const neutral = "#4d5a5f";
  const groups = [
    baseMapChoice(release, change),
    group("Stream: what lies below", [...legend.below, legend.closed].map((b) => [stroke(b.colour, 4), b.label])),
    group("Habitat", [
      ...legend.habitats.map((habitat) => [stroke(neutral, habitat.width_px * 1.2), habitat.label]),
      [stroke(neutral, 2, [6, 3]), "Intermittent"],
      [stroke(HIGHLIGHT, 12), "Opened by a fix"],
    ]),
    group("Structures", [...structures(legend), [ring("#ffffff"), "In the list"], [ring(MARK), "Ticked"]]),
    group("Natural barriers", Object.values(NATURAL).map((symbol) => [icon(symbol), symbol.label])),
    group("Land", [
      ...Object.values(ROADS).map((look) => [road(look), look.label]),
      ...Object.values(WATERS).map(({ colour, label }) => [stroke(colour, 12), label]),
    ]),
  ];
  byId("legend").append(element("div", { tabIndex: 0 }, groups));
  Object.assign(byId("legend"), { hidden: false, open: !legendCoversMap() });
}

export function showCredits({ credits, bundle }) {
  const lines = credits.map(({ credit, licence }) => `${joined([credit, licence], ". ")}.`);
  lines.push(`Modelled by Fishway with the ${bundle.name} bundle. Drawn with MapLibre and PMTiles.`);
  byId("credits").append(element("ul", {}, lines.map((line) => element("li", {}, line))));
  byId("credits").hidden = false;
}

// A base map's owner wants its credit in sight.
export function showBaseMapCredit(baseMap) {
  byId("credits").firstChild.textContent = joined([baseMap?.credit, "Data credits"], " · ");
}
