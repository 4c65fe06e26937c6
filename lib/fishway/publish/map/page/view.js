// The view lives in the URL: #map=zoom/latitude/longitude&species=co&crossing=123&fix=123,456

const parameters = () => new URLSearchParams(location.hash.slice(1));

export const readView = () => Object.fromEntries(parameters());

// With `step`, the browser's Back button undoes the change.
export function writeView(changes, { step = false } = {}) {
  const view = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  const readable = view.toString().replace(/%(2F|2C|3A)/g, decodeURIComponent);
  history[step ? "pushState" : "replaceState"](null, "", `#${readable}`);
}

export const differs = (view, changes) => Object.entries(changes).some(([name, value]) => (view[name] || "") !== (value || ""));

// An imported barrier's id may hold a comma.
export const idsText = (ids) => ids.map((id) => id.replaceAll("%", "%25").replaceAll(",", "%2C")).join(",");

export const idsIn = (text) =>
  [...new Set((text ?? "").split(",").map((id) => id.trim().replace(/%(25|2C)/g, decodeURIComponent)))].filter(Boolean);

export function camera(text = "") {
  const [zoom, lat, lng] = text.split("/").map(Number.parseFloat);
  return Number.isFinite(zoom + lng) && Math.abs(lat) <= 85 ? { zoom, center: [lng, lat] } : null;
}

export function cameraText(map) {
  const { lat, lng } = map.getCenter();
  return `${map.getZoom().toFixed(2)}/${lat.toFixed(5)}/${lng.toFixed(5)}`;
}

export function pinned(text) {
  const [lat, lng] = (text ?? "").split(",").map(Number.parseFloat);
  return Number.isFinite(lng) && Math.abs(lat) <= 85 ? [lng, lat] : null;
}
