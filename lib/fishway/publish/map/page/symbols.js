// Barriers by kind. Shape says what it is, and a barrier has the colour that it gives the stream above it.
// Paths are on a 20-unit square.

import { drawing } from "./dom.js";

export const INK = "#1c2529";
export const HIGHLIGHT = "#f5f03c";
export const MARK = "#12a06b";
const WHITE = "#ffffff";
const circle = (r) => `M${10 - r} 10a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

export const STRUCTURES = {
  CABD: { token: "DAM", path: "M3.5 3.5h13v13h-13z", half: "M10 3.5h6.5v13h-6.5z" },
  PSCIS: { token: "ASSESSED", label: "Assessed crossing", path: circle(5.5), half: "M10 4.5a5.5 5.5 0 0 1 0 11z" },
  "MODELLED CROSSINGS": { token: "MODELLED", label: "Modelled crossing", path: "M10 4.5l5.5 5.5l-5.5 5.5l-5.5-5.5z" },
  other: { token: "MODELLED", label: "Other structure", path: "M10 3.5l6.5 4.7l-2.5 7.6h-8l-2.5-7.6z" },
};

export const NATURAL = {
  FALLS: { label: "Falls", path: "M3 4h14l-7 13z", fill: INK },
  GRADIENT: { label: "Steep reach", path: "M6 13.5h8l-4-7.5z", fill: "#79837f" },
  SUBSURFACE_FLOW: { label: "Subsurface flow", path: "M4 8h12v4h-12z", fill: "#79837f" },
  other: { label: "Other barrier", path: "M8 3h4v5h5v4h-5v5h-4v-5h-5v-4h5z", fill: INK },
};

export const STATUSES = {
  BARRIER: { label: "Barrier" },
  POTENTIAL: { label: "Potential barrier" },
  PASSABLE: { label: "Passable", fill: WHITE },
  other: { label: "Unknown", fill: "#8f9794" },
};

export const kind = (kinds, key) => (Object.hasOwn(kinds, key) ? kinds[key] : kinds.other);

const ofStream = (legend, source) => legend.below.find(({ token }) => token === kind(STRUCTURES, source).token);

export const structureLabel = (legend, source) => kind(STRUCTURES, source).label ?? ofStream(legend, source).label;

// One that was measured and may be a barrier is half filled.
function structureSymbol(legend, source, status) {
  const { path, half } = kind(STRUCTURES, source);
  return { path, fill: kind(STATUSES, status).fill ?? ofStream(legend, source).colour, half: status === "POTENTIAL" && half };
}

export const icon = ({ path, fill, half }) =>
  drawing(
    "svg",
    { viewBox: "0 0 20 20", class: "icon", "aria-hidden": true },
    drawing("path", { d: path, fill, stroke: INK }),
    half ? drawing("path", { d: half, fill: WHITE, stroke: INK }) : "",
  );

export const structureIcon = (legend, source, status) => icon(structureSymbol(legend, source, status));

function addImage(map, name, { path, fill, half }) {
  const scale = 3;
  const context = new OffscreenCanvas(20 * scale, 20 * scale).getContext("2d", { willReadFrequently: true });
  const shape = new Path2D(path);
  context.scale(scale, scale);
  Object.assign(context, { lineJoin: "round", strokeStyle: WHITE, lineWidth: 3.4, fillStyle: fill });
  context.stroke(shape);
  context.fill(shape);
  Object.assign(context, { strokeStyle: INK, lineWidth: 1, fillStyle: WHITE });
  if (half) context.fill(new Path2D(half));
  context.stroke(shape);
  map.addImage(name, context.getImageData(0, 0, 20 * scale, 20 * scale), { pixelRatio: scale });
}

export function addImages(map, legend) {
  for (const [source, symbol] of Object.entries(NATURAL)) addImage(map, source, symbol);
  for (const source of Object.keys(STRUCTURES)) {
    for (const status of Object.keys(STATUSES)) addImage(map, `${source}:${status}`, structureSymbol(legend, source, status));
  }
}
