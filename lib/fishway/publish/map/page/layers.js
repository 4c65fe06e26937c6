// The map's style, for what the page shows.

import { byZoom, fromTiles, haloed, landLayers, landNames, lettering } from "./land.js";
import { HIGHLIGHT, INK, MARK, NATURAL, STATUSES, STRUCTURES } from "./symbols.js";

const known = (kinds, value) => ["match", value, Object.keys(kinds), value, "other"];
const property = (name) => ["coalesce", ["get", name], ""];
const ROUND = { "line-cap": "round", "line-join": "round" };

export const collection = (features) => ({ type: "FeatureCollection", features });
const pointFeature = (coordinates, properties = {}) => ({ type: "Feature", geometry: { type: "Point", coordinates }, properties });

const markedLine = (id, source) => ({
  id,
  type: "line",
  ...source,
  layout: ROUND,
  paint: { "line-color": "#7fe3bb", "line-width": byZoom((scale) => 9 * scale + 6) },
});

function streamLayers({ habitats, below, closed }, species, highlighted) {
  const has = (token) => ["in", token, property(`mapping_code_${species.code}`)];
  const width = ["case", ...habitats.flatMap((h) => [has(h.token), h.width_px]), closed.width_px];
  const colour = ["case", ...below.flatMap((b) => [has(b.token), b.colour]), closed.colour];
  const line = (id, filter, paint, cap = "round") => ({
    id,
    type: "line",
    ...fromTiles("streams"),
    filter,
    layout: { ...ROUND, "line-cap": cap, "line-sort-key": width },
    paint: { "line-color": colour, "line-width": byZoom((scale) => ["*", width, scale]), ...paint },
  });
  // A code has a second part only where the fish can reach.
  const opened = ["all", ["in", property("barrier_below"), ["literal", highlighted]], ["any", has("SPAWN;"), has("REAR;")]];
  const halo = (extra) => byZoom((scale) => 11 * scale + extra);
  return {
    halos: [
      line("opened-edge", opened, { "line-color": "#8f8a00", "line-width": halo(4) }),
      line("opened", opened, { "line-color": HIGHLIGHT, "line-width": halo(2.5) }),
    ],
    lines: [
      line("intermittent", has("INTERMITTENT"), { "line-dasharray": [3, 1.5] }, "butt"),
      line("streams", ["!", has("INTERMITTENT")]),
    ],
  };
}

const streamNames = () => ({
  id: "names",
  type: "symbol",
  ...fromTiles("streams"),
  filter: ["has", "gnis_name"],
  layout: {
    ...lettering("gnis_name", 12),
    "symbol-placement": "line",
    "text-offset": [0, -1],
    // Level, because letters that follow a meander cannot be read.
    "text-rotation-alignment": "viewport",
    "text-max-angle": 180,
    "symbol-spacing": 350,
  },
  paint: haloed("#1f4d6e"),
});

// The stream, road or lake that was searched for. Its name is at points, since a line may be too short to carry it.
function placeLayers(place) {
  if (!place) return { marks: [], names: [] };
  const isStream = place.kind === "stream";
  const isWater = ["lake", "wetland"].includes(place.kind);
  const field = isStream ? "gnis_name" : "name";
  const sameStream = place.watershed_key ? [["==", ["get", "watershed_key"], place.watershed_key]] : [];
  const source = {
    ...fromTiles(isStream ? "streams" : isWater ? "waters" : "roads"),
    filter: ["all", ["==", ["get", field], place.name], ...sameStream],
  };
  const layout = { ...lettering(field, 14), "text-padding": 70, "text-variable-anchor": ["left", "right", "top", "bottom"], "text-radial-offset": 0.9 };
  return {
    marks: [markedLine("place", source)],
    names: [{ id: "place-name", type: "symbol", ...source, layout, paint: haloed("#06543a") }],
  };
}

function pointLayers(release, species) {
  const points = (id, source, image, rest = {}) => ({
    id,
    type: "symbol",
    ...source,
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
  const structure = ["concat", known(STRUCTURES, property("crossing_source")), ":", known(STATUSES, status)];
  return [
    points("barriers", fromTiles("barriers"), known(NATURAL, property("barrier_source")), {
      filter: ["any", ...species.members.map(blocks)],
    }),
    points("crossings", fromTiles("crossings"), structure),
    // Listed crossings show at every zoom, even where the tiles leave them out.
    points("listed", { source: "listed" }, structure),
  ];
}

const ring = (id, radius, colour, fill) => ({
  id: `${id}-ring`,
  type: "circle",
  source: id,
  paint: { "circle-radius": radius, "circle-color": fill, "circle-stroke-color": colour, "circle-stroke-width": 2.5 },
});

const listedNumbers = () => ({
  id: "listed-numbers",
  type: "symbol",
  source: "listed",
  filter: ["has", "rank"],
  layout: { ...lettering("rank", 13), "text-anchor": "left", "text-offset": [1, 0], "symbol-sort-key": ["get", "rank"] },
  paint: haloed("#06543a"),
});

// `listed` and `ticked` are crossings; `highlighted` has the ids of the barriers whose habitat is.
export function mapStyle(release, { species, chosen, place, listed, ticked, highlighted, baseMap }) {
  const geojson = (features) => ({ type: "geojson", data: collection(features) });
  const crossings = [...listed, ...ticked].filter(({ point }) => point);
  const asFeature = ({ id, point, source, status, number }) =>
    pointFeature(point, { id, crossing_source: source, barrier_status: status, ...(number && { rank: number }) });
  const streams = streamLayers(release.legend, species, highlighted);
  const found = placeLayers(place);
  const land = landLayers(baseMap);
  const underRoads = land.findIndex(({ id }) => id === "waters") + 1;
  return {
    version: 8,
    transition: { duration: 0 },
    sources: {
      fishway: { type: "vector", url: `pmtiles://${release.tiles}` },
      ...(baseMap && { base: { type: "raster", tiles: [baseMap.tiles], tileSize: 256, maxzoom: 18 } }),
      chosen: geojson(chosen.map((point) => pointFeature(point))),
      listed: geojson(crossings.map(asFeature)),
      ticked: geojson(ticked.map(asFeature)),
      clicked: geojson([]),
    },
    layers: [
      ...land.slice(0, underRoads),
      ...found.marks,
      ...streams.halos,
      ...land.slice(underRoads),
      markedLine("clicked", { source: "clicked" }),
      ...streams.lines,
      streamNames(),
      ...landNames(),
      ring("listed", 10, MARK, "#ffffff"),
      ring("ticked", 10, MARK, MARK),
      ring("chosen", 13, INK, "#ffffff99"),
      ...pointLayers(release, species),
      listedNumbers(),
      ...found.names,
    ],
  };
}
