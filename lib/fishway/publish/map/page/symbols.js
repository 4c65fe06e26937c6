// Barriers by kind: shape says what it is, and fill says whether fish pass. Paths are on a 20-unit square.

import { drawing } from "./dom.js";

export const INK = "#1c2529";
export const HIGHLIGHT = "#f5f03c";
const circle = (r) => `M${10 - r} 10a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

export const STRUCTURES = {
  CABD: { label: "Dam", path: "M3.5 3.5h13v13h-13z" },
  PSCIS: { label: "Assessed crossing", path: circle(5.5) },
  "MODELLED CROSSINGS": { label: "Modelled crossing", path: "M10 4.5l5.5 5.5l-5.5 5.5l-5.5-5.5z" },
  other: { label: "Other structure", path: "M10 3.5l6.5 4.7l-2.5 7.6h-8l-2.5-7.6z" },
};

export const NATURAL = {
  FALLS: { label: "Falls", path: "M3 4h14l-7 13z", fill: INK },
  GRADIENT: { label: "Steep reach", path: "M6 13.5h8l-4-7.5z", fill: "#79837f" },
  SUBSURFACE_FLOW: { label: "Subsurface flow", path: "M4 8h12v4h-12z", fill: "#79837f" },
  other: { label: "Other barrier", path: "M8 3h4v5h5v4h-5v5h-4v-5h-5v-4h5z", fill: INK },
};

export function statuses(legend) {
  const colour = (token) => legend.below.find((below) => below.token === token).colour;
  return {
    BARRIER: { label: "Barrier", fill: colour("ASSESSED") },
    POTENTIAL: { label: "Potential barrier", fill: colour("MODELLED") },
    PASSABLE: { label: "Passable", fill: "#ffffff" },
    other: { label: "Unknown", fill: "#8f9794" },
  };
}

export const kind = (kinds, key) => (Object.hasOwn(kinds, key) ? kinds[key] : kinds.other);

export const icon = (path, fill) =>
  drawing(
    "svg",
    { viewBox: "0 0 20 20", class: "icon", "aria-hidden": true },
    drawing("path", { d: path, fill, stroke: INK }),
  );

export const structureIcon = (legend, source, status) =>
  icon(kind(STRUCTURES, source).path, kind(statuses(legend), status).fill);

function addImage(map, name, path, fill) {
  const scale = 3;
  const context = new OffscreenCanvas(20 * scale, 20 * scale).getContext("2d", { willReadFrequently: true });
  const shape = new Path2D(path);
  context.scale(scale, scale);
  Object.assign(context, { lineJoin: "round", strokeStyle: "#ffffff", lineWidth: 3.4, fillStyle: fill });
  context.stroke(shape);
  context.fill(shape);
  Object.assign(context, { strokeStyle: INK, lineWidth: 1 });
  context.stroke(shape);
  map.addImage(name, context.getImageData(0, 0, 20 * scale, 20 * scale), { pixelRatio: scale });
}

export function addImages(map, legend) {
  for (const [source, { path, fill }] of Object.entries(NATURAL)) addImage(map, source, path, fill);
  for (const [source, { path }] of Object.entries(STRUCTURES)) {
    for (const [status, { fill }] of Object.entries(statuses(legend))) {
      addImage(map, `${source}:${status}`, path, fill);
    }
  }
}
