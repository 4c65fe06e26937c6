import { byId, drawing, element } from "./dom.js";
import { HIGHLIGHT, NATURAL, STRUCTURES, icon, statuses } from "./symbols.js";

const stroke = (colour, width, dashes = "none") =>
  drawing(
    "svg",
    { viewBox: "0 0 26 20", class: "stroke", "aria-hidden": true },
    drawing("path", { d: "M1 10h24", stroke: colour, "stroke-width": width, "stroke-dasharray": dashes }),
  );

const group = (title, entries) =>
  element(
    "section",
    {},
    element("h3", {}, title),
    element("ul", {}, entries.map(([symbol, label]) => element("li", {}, symbol, label))),
  );

export function showLegend(legend) {
  const neutral = "#4d5a5f";
  const groups = [
    group("Downstream of a reach", [...legend.below, legend.closed].map((b) => [stroke(b.colour, 4), b.label])),
    group("Habitat", [
      ...legend.habitats.map((habitat) => [stroke(neutral, habitat.width_px * 1.2), habitat.label]),
      [stroke(neutral, 2, "6 3"), "Intermittent"],
      [stroke(HIGHLIGHT, 12), "Opened by a fix"],
    ]),
    group("Structures", Object.values(STRUCTURES).map(({ path, label }) => [icon(path, "none"), label])),
    group("Their status", Object.values(statuses(legend)).map((s) => [icon(STRUCTURES.PSCIS.path, s.fill), s.label])),
    group("Natural barriers", Object.values(NATURAL).map(({ path, fill, label }) => [icon(path, fill), label])),
  ];
  byId("legend").append(element("div", {}, groups));
  Object.assign(byId("legend"), { hidden: false, open: innerWidth > 1000 });
}

export function showCredits({ credits, bundle }) {
  const lines = credits.map(({ credit, licence }) => `${credit}. ${licence}.`);
  lines.push(`Modelled by Fishway with the ${bundle.name} bundle. Drawn with MapLibre and PMTiles.`);
  byId("credits").append(element("ul", {}, lines.map((line) => element("li", {}, line))));
  byId("credits").hidden = false;
}
