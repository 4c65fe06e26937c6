// On a phone the panel is a sheet: below the map when upright, and beside it when on its side.

import { byId } from "./dom.js";

const DRAG_PX = 6;
const KEY_STEP_PX = 60;
const SHUTS_UNDER_PX = 90;

const handle = byId("sheet");
const sheet = handle.parentElement;
const isBeside = () => handle.offsetHeight > handle.offsetWidth;
const size = () => (isBeside() ? sheet.offsetWidth : sheet.offsetHeight);

export function openSheet(open) {
  handle.ariaExpanded = String(open);
}

// The style sheet keeps it within bounds.
function resize(pixels) {
  openSheet(pixels >= SHUTS_UNDER_PX);
  const name = isBeside() ? "--sheet-width" : "--sheet-height";
  if (pixels >= SHUTS_UNDER_PX) sheet.style.setProperty(name, `${pixels}px`);
  else sheet.style.removeProperty(name);
}

export function enableSheet() {
  let drag = null;
  const outward = (event) => (isBeside() ? event.clientX : -event.clientY);
  handle.onpointerdown = (event) => {
    drag = { from: outward(event), size: size(), hasMoved: false };
    handle.setPointerCapture(event.pointerId);
  };
  handle.onpointermove = (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const moved = outward(event) - drag.from;
    drag.hasMoved ||= Math.abs(moved) > DRAG_PX;
    if (drag.hasMoved) resize(drag.size + moved);
  };
  handle.onclick = (event) => {
    const isByKey = event.detail === 0;
    if (isByKey || !drag?.hasMoved) openSheet(handle.ariaExpanded !== "true");
  };
  handle.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 }[event.key];
    if (step) resize(size() + step * KEY_STEP_PX);
  };
}
