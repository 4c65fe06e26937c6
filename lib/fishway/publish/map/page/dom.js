// Every value from the data enters the page as a text node, so a name is never read as markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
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

export function notice(text, className = "") {
  if ([...byId("notices").children].some((shown) => shown.textContent === text)) return;
  const node = element("p", { className, title: "Dismiss", onclick: () => node.remove() }, text);
  byId("notices").append(node);
}

export const sentence = (code) => code.charAt(0) + code.slice(1).toLowerCase().replaceAll("_", " ");

export const kilometres = (km) => km.toLocaleString("en-CA", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
