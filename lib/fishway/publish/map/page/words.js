// Names and figures as people read and type them.

// People type Francois for François, and seldom the apostrophe or the full stop. The export's index does the same.
export const plain = (text) =>
  text.normalize("NFD").replace(/[\p{Mark}'’.]/gu, "").replace(/[\s-]+/g, " ").trim().toLowerCase();

export const sentence = (code) => code && code.charAt(0).toUpperCase() + code.slice(1).toLowerCase().replaceAll("_", " ");

export const joined = (words, between = ", ") => [...new Set(words.filter(Boolean))].join(between);

export const count = (number) => number.toLocaleString("en-CA");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const kilometres = (km) => km.toLocaleString("en-CA", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

// Costs that the user gave have no known currency.
export const money = (amount, currency) =>
  /^[A-Z]{3}$/.test(currency)
    ? amount.toLocaleString("en-CA", { style: "currency", currency, minimumFractionDigits: 0, maximumFractionDigits: 0 })
    : joined([currency, amount.toLocaleString("en-CA", { maximumFractionDigits: 2 })], " ");

export const streamOf = (crossing) => crossing.stream ?? "Unnamed stream";

export const roadOf = (crossing) => crossing.road ?? crossing.name ?? crossing.road_class;
