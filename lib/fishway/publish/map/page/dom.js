// Every value from the data enters the page as a text node, so a name is never read as markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, ...children);
  return node;
}

// Children may be nested in arrays. Those that are false, empty or missing are left out.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const byId = (id) => document.getElementById(id);

export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

export const link = (href, ...children) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);

export const quiet = (...text) => element("p", { className: "quiet" }, text);

// Pairs of a name and a value. Those with no value are left out.
export const definitions = (pairs) =>
  element(
    "dl",
    {},
    pairs
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );

export const help = (summary, ...content) =>
  element("details", { className: "help" }, element("summary", {}, summary), content);
