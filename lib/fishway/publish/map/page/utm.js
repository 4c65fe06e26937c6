// Universal Transverse Mercator by Krüger's series, which is good to a millimetre. NAD83 and WGS 84 are taken as one.

const RADIANS = Math.PI / 180;
const N = 1 / (2 * 298.257223563 - 1);
const SCALE = ((0.9996 * 6378137) / (1 + N)) * (1 + N ** 2 / 4 + N ** 4 / 64);
const ECCENTRICITY = (2 * Math.sqrt(N)) / (1 + N);
const FORWARD = [N / 2 - (2 * N ** 2) / 3 + (5 * N ** 3) / 16, (13 * N ** 2) / 48 - (3 * N ** 3) / 5, (61 * N ** 3) / 240];
const BACK = [N / 2 - (2 * N ** 2) / 3 + (37 * N ** 3) / 96, N ** 2 / 48 + N ** 3 / 15, (17 * N ** 3) / 480];
const TO_LATITUDE = [2 * N - (2 * N ** 2) / 3 - 2 * N ** 3, (7 * N ** 2) / 3 - (8 * N ** 3) / 5, (56 * N ** 3) / 15];
const FALSE_EASTING = 500_000;
const FALSE_NORTHING_IN_SOUTH = 10_000_000;

const series = (factors, term) => factors.reduce((sum, factor, index) => sum + factor * term(2 * (index + 1)), 0);
const meridian = (zone) => zone * 6 - 183;

export const wrapped = (longitude) => longitude - 360 * Math.floor((longitude + 180) / 360);

export function toUtm([longitude, latitude]) {
  const zone = Math.floor((wrapped(longitude) + 180) / 6) + 1;
  const east = (wrapped(longitude) - meridian(zone)) * RADIANS;
  const sine = Math.sin(latitude * RADIANS);
  const tangent = Math.sinh(Math.atanh(sine) - ECCENTRICITY * Math.atanh(ECCENTRICITY * sine));
  const up = Math.atan2(tangent, Math.cos(east));
  const across = Math.atanh(Math.sin(east) / Math.hypot(1, tangent));
  const x = across + series(FORWARD, (k) => Math.cos(k * up) * Math.sinh(k * across));
  const y = up + series(FORWARD, (k) => Math.sin(k * up) * Math.cosh(k * across));
  const isSouth = latitude < 0;
  return { zone, isSouth, easting: FALSE_EASTING + SCALE * x, northing: SCALE * y + (isSouth ? FALSE_NORTHING_IN_SOUTH : 0) };
}

export function fromUtm({ zone, isSouth, easting, northing }) {
  const x = (easting - FALSE_EASTING) / SCALE;
  const y = (northing - (isSouth ? FALSE_NORTHING_IN_SOUTH : 0)) / SCALE;
  const up = y - series(BACK, (k) => Math.sin(k * y) * Math.cosh(k * x));
  const across = x - series(BACK, (k) => Math.cos(k * y) * Math.sinh(k * x));
  const conformal = Math.asin(Math.sin(up) / Math.cosh(across));
  const latitude = conformal + series(TO_LATITUDE, (k) => Math.sin(k * conformal));
  return [meridian(zone) + Math.atan2(Math.sinh(across), Math.cos(up)) / RADIANS, latitude / RADIANS];
}
