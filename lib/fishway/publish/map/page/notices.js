// What floats over the map: notices, errors, and the sign of loading.

import { button, byId, element } from "./dom.js";

const shown = new Map();
const closed = new Set();

// One notice for each topic. With no text, the topic's notice goes. One that was closed stays so until it changes.
export function notice(topic, text, { className = "", retry } = {}) {
  if (text && (shown.get(topic)?.firstChild.textContent === text || closed.has(topic + text))) return;
  shown.get(topic)?.remove();
  shown.delete(topic);
  if (!text) return;
  const close = () => {
    notice(topic, null);
    if (!retry) closed.add(topic + text);
  };
  const closer = Object.assign(button("close", close), { ariaLabel: "Close this message" });
  const node = element("p", { className }, element("span", {}, text), retry && button("link", retry, "Try again"), closer);
  shown.set(topic, node);
  byId("notices").append(node);
}

export const trouble = (topic, error, retry) => notice(topic, error.message, { className: "error", retry });

export const hasNotice = (topic) => shown.has(topic);

export const closeErrors = () => [...document.querySelectorAll("#notices .error .close")].map((each) => each.click()).length;

const waitingFor = new Set(["page"]);

export function setLoading(what, isLoading) {
  if (isLoading) waitingFor.add(what);
  else waitingFor.delete(what);
  byId("loading").hidden = !waitingFor.size;
}
