// The view lives in the URL: #map=zoom/latitude/longitude&species=co&crossing=123&sort=-gain_km

const parameters = () => new URLSearchParams(location.hash.slice(1));

export const readView = () => Object.fromEntries(parameters());

// With `step`, the browser's Back button undoes the change.
export function writeView(changes, { step = false } = {}) {
  const view = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  history[step ? "pushState" : "replaceState"](null, "", `#${view.toString().replaceAll("%2F", "/")}`);
}

export function camera(text = "") {
  const [zoom, lat, lng] = text.split("/").map(Number.parseFloat);
  return Number.isFinite(zoom + lng) && Math.abs(lat) <= 85 ? { zoom, center: [lng, lat] } : null;
}

export function cameraText(map) {
  const { lat, lng } = map.getCenter();
  return `${map.getZoom().toFixed(2)}/${lat.toFixed(5)}/${lng.toFixed(5)}`;
}
