// What lies under the streams: waters, roads, railways, and any outside base map.

export const GROUND = "#f7f6f1";
export const WATERS = { lake: { label: "Lake or wide river", colour: "#c4dff0" }, wetland: { label: "Wetland", colour: "#d9ead0" } };
// A road has two edges, so that it is never taken for a stream.
export const ROADS = {
  highway: { label: "Highway", edge: "#4f463c", middle: "#e9ddc8", width: 5.5 },
  main: { label: "Main road", edge: "#6f6558", middle: "#ffffff", width: 4.4 },
  local: { label: "Local road", edge: "#8d8375", middle: "#ffffff", width: 3.2 },
  resource: { label: "Resource road", edge: "#a5927a", middle: "#f7f1e6", width: 2.6 },
  trail: { label: "Trail or ferry", edge: "#8d8375", width: 1.2, dashes: [1, 2] },
  railway: { label: "Railway", edge: "#3d4245", middle: "#ffffff", width: 3, middleDashes: [4, 4] },
};

export const fromTiles = (layer) => ({ source: "fishway", "source-layer": layer });
export const byZoom = (size) => ["interpolate", ["linear"], ["zoom"], 6, size(0.45), 11, size(0.9), 15, size(1.7)];
export const lettering = (field, size) => ({ "text-field": ["get", field], "text-font": ["sans-serif"], "text-size": size });
export const haloed = (colour) => ({ "text-color": colour, "text-halo-color": GROUND, "text-halo-width": 1.6 });

export function baseMaps({ baseMap }) {
  const openStreetMap = { tiles: "https://tile.openstreetmap.org/{z}/{x}/{y}.png", credit: "© OpenStreetMap contributors" };
  return { ...(baseMap && { own: { label: "This site's", ...baseMap } }), osm: { label: "OpenStreetMap", ...openStreetMap } };
}

function roadLine(id, kind, colour, width, dashes) {
  return {
    id,
    type: "line",
    ...fromTiles("roads"),
    filter: ["==", ["get", "kind"], kind],
    layout: { "line-join": "round" },
    paint: { "line-color": colour, "line-width": byZoom((scale) => width * scale), ...(dashes && { "line-dasharray": dashes }) },
  };
}

export function landLayers(baseMap) {
  const roads = Object.entries(ROADS).reverse();
  return [
    { id: "ground", type: "background", paint: { "background-color": GROUND } },
    ...(baseMap ? [{ id: "base", type: "raster", source: "base" }] : []),
    {
      id: "waters",
      type: "fill",
      ...fromTiles("waters"),
      paint: {
        "fill-color": ["match", ["get", "kind"], "wetland", WATERS.wetland.colour, WATERS.lake.colour],
        "fill-opacity": baseMap ? 0.35 : 1,
      },
    },
    ...roads.map(([kind, { edge, width, dashes }]) => roadLine(kind, kind, edge, width, dashes)),
    ...roads
      .filter(([, { middle }]) => middle)
      .map(([kind, { middle, width, middleDashes }]) => roadLine(`${kind}-middle`, kind, middle, width - 1.6, middleDashes)),
  ];
}

export const landNames = () => [
  {
    id: "road-names",
    type: "symbol",
    ...fromTiles("roads"),
    minzoom: 10,
    filter: ["has", "name"],
    layout: { ...lettering("name", 11), "symbol-placement": "line", "text-offset": [0, 0.95], "text-max-angle": 35 },
    paint: haloed("#574b3d"),
  },
  { id: "water-names", type: "symbol", ...fromTiles("water_names"), layout: lettering("name", 12), paint: haloed("#2b6088") },
];
