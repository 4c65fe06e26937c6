// A point, which is [longitude, latitude], as crews write it and read it.

import { element, link } from "./dom.js";
import { fromUtm, toUtm, wrapped } from "./utm.js";

const UTM = /^(?:utm)?\s*(?:zone)?\s*(?:(\d\d?)\s*[a-z]?[\s,;]+)?e?\s*(\d{6}(?:\.\d+)?)\s*(?:m?\s*e)?[\s,;]+n?\s*(\d{5,8}(?:\.\d+)?)\s*(?:m?\s*n)?$/;
const NUMBER = String.raw`\d+(?:\.\d+)?`;
const ANGLE = String.raw`([nsew]?)\s*([+-]?)(${NUMBER})(?:\s*°\s*(?:(${NUMBER})\s*['′’]\s*(?:(${NUMBER})\s*(?:["″”]|''))?)?)?`;
const TWO_ANGLES = new RegExp(String.raw`^\(?${ANGLE}\s*([nsew]??)[\s,;/]+${ANGLE}\s*([nsew]?)\)?$`);

export const degreesText = ([longitude, latitude]) => `${latitude.toFixed(5)}, ${wrapped(longitude).toFixed(5)}`;

export function utmText(point) {
  const { zone, isSouth, easting, northing } = toUtm(point);
  return `${zone}${isSouth ? " south" : ""}, ${Math.round(easting)} E, ${Math.round(northing)} N`;
}

// Nothing is sent anywhere until one is followed. The second opens whatever GPS app a phone has.
export function directions(point) {
  const place = degreesText(point).replace(" ", "");
  return element(
    "p",
    { className: "directions" },
    link(`https://www.google.com/maps/dir/?api=1&destination=${place}`, "Directions"),
    link(`geo:${place}?q=${place}`, "GPS app"),
  );
}

// Degrees in either order, or UTM with or without its zone. Of the possible readings, the one nearest the map.
export function pointIn(typed, [west, south, east, north]) {
  const text = typed.toLowerCase().replaceAll("−", "-").trim();
  const middle = [(west + east) / 2, (south + north) / 2];
  const away = ([longitude, latitude]) => Math.hypot(longitude - middle[0], latitude - middle[1]);
  const isOnMap = (point) => away(point) < 1 + Math.hypot(east - west, north - south) / 2;
  const nearMap = ([longitude, latitude]) => [middle[0] + wrapped(longitude - middle[0]), latitude];
  const readings = [...utmReadings(text, middle), ...degreeReadings(text, (point) => isOnMap(nearMap(point)))];
  const points = readings.filter(([, latitude]) => Math.abs(latitude) <= 85).map(nearMap);
  return points.sort((a, b) => away(a) - away(b))[0];
}

function utmReadings(text, middle) {
  const [matched, zone = toUtm(middle).zone, easting, northing] = UTM.exec(text) ?? [];
  if (!matched || zone < 1 || zone > 60) return [];
  return [false, true].map((isSouth) => fromUtm({ zone: Number(zone), isSouth, easting, northing }));
}

function degreeReadings(text, isOnMap) {
  const parts = TWO_ANGLES.exec(text)?.slice(1);
  if (!parts) return [];
  const [first, second] = [parts.slice(0, 6), parts.slice(6)].map(([before, sign, degrees, minutes = 0, seconds = 0, after]) => {
    const size = Number(degrees) + minutes / 60 + seconds / 3600;
    const side = before || after;
    return { side, value: sign === "-" || /[sw]/.test(side) ? -size : size };
  });
  const points = [[second, first], [first, second]]
    .filter(([x, y]) => !/[ns]/.test(x.side) && !/[ew]/.test(y.side) && Math.abs(x.value) <= 180)
    .map(([x, y]) => [x.value, y.value]);
  // The minus sign of a western longitude is often left off.
  return [...points, ...points.map(([x, y]) => [-Math.abs(x), y]).filter(isOnMap)];
}
