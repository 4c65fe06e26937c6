// The map's style, for one species and perhaps one chosen crossing.

import { HIGHLIGHT, INK, NATURAL, STRUCTURES, statuses } from "./symbols.js";

const GROUND = "#f7f6f1";
const byZoom = (size) => ["interpolate", ["linear"], ["zoom"], 6, size(0.45), 11, size(0.9), 15, size(1.7)];
const known = (kinds, value) => ["match", value, Object.keys(kinds), value, "other"];
const property = (name) => ["coalesce", ["get", name], ""];
const fromTiles = (layer) => ({ source: "fishway", "source-layer": layer });

function streamLayers({ habitats, below, closed }, species, crossing) {
  const has = (token) => ["in", token, property(`mapping_code_${species.code}`)];
  const width = ["case", ...habitats.flatMap((h) => [has(h.token), h.width_px]), closed.width_px];
  const colour = ["case", ...below.flatMap((b) => [has(b.token), b.colour]), closed.colour];
  const line = (id, filter, paint, cap = "round") => ({
    id,
    type: "line",
    ...fromTiles("streams"),
    filter,
    layout: { "line-cap": cap, "line-join": "round", "line-sort-key": width },
    paint: { "line-color": colour, "line-width": byZoom((scale) => ["*", width, scale]), ...paint },
  });
  const opened = ["all", ["==", ["get", "barrier_below"], crossing?.id ?? ""], ["any", has("SPAWN"), has("REAR")]];
  const halo = (extra) => byZoom((scale) => 13 * scale + extra);
  return [
    line("opened-edge", opened, { "line-color": "#8f8a00", "line-width": halo(4) }),
    line("opened", opened, { "line-color": HIGHLIGHT, "line-width": halo(2.5) }),
    line("intermittent", has("INTERMITTENT"), { "line-dasharray": [3, 1.5] }, "butt"),
    line("streams", ["!", has("INTERMITTENT")]),
    {
      id: "names",
      type: "symbol",
      ...fromTiles("streams"),
      filter: ["has", "gnis_name"],
      layout: {
        "symbol-placement": "line",
        "text-field": ["get", "gnis_name"],
        "text-font": ["sans-serif"],
        "text-size": 12,
        "text-offset": [0, -1],
        // Level, because letters that follow a meander cannot be read.
        "text-rotation-alignment": "viewport",
        "text-max-angle": 180,
        "symbol-spacing": 350,
      },
      paint: { "text-color": "#34474f", "text-halo-color": GROUND, "text-halo-width": 1.6 },
    },
  ];
}

function pointLayers(release, species) {
  const points = (id, image, rest = {}) => ({
    id,
    type: "symbol",
    ...fromTiles(id),
    layout: {
      "icon-image": image,
      "icon-size": ["interpolate", ["linear"], ["zoom"], 8, 0.6, 11, 0.8, 14, 1.2],
      "icon-allow-overlap": true,
    },
    ...rest,
  });
  const blocks = (code) => ["in", `;${code};`, ["concat", ";", ["get", "blocks_species"], ";"]];
  const today = Object.fromEntries([...release.conditions].map(([id, now]) => [id, now.barrier_status]));
  const status = ["to-string", ["coalesce", ["get", ["get", "id"], ["literal", today]], ["get", "barrier_status"]]];
  return [
    points("barriers", known(NATURAL, property("barrier_source")), {
      filter: ["any", ...species.members.map(blocks)],
    }),
    points("crossings", [
      "concat",
      known(STRUCTURES, property("crossing_source")),
      ":",
      known(statuses(release.legend), status),
    ]),
  ];
}

export function mapStyle(release, species, crossing) {
  const chosen = { type: "MultiPoint", coordinates: crossing ? [crossing.point] : [] };
  return {
    version: 8,
    sources: {
      fishway: { type: "vector", url: `pmtiles://${release.tiles}` },
      chosen: { type: "geojson", data: chosen },
    },
    layers: [
      { id: "ground", type: "background", paint: { "background-color": GROUND } },
      ...streamLayers(release.legend, species, crossing),
      {
        id: "chosen",
        type: "circle",
        source: "chosen",
        paint: { "circle-radius": 12, "circle-color": "#ffffff", "circle-stroke-color": INK, "circle-stroke-width": 2.5 },
      },
      ...pointLayers(release, species),
    ],
  };
}
