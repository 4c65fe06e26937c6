// The data: the release that a base URL points at, with that base's conditions and photos.

import { setLoading } from "./notices.js";
import { plain } from "./words.js";

const FORMAT = 1;
// What releases of the first version do not say.
const UNLESS_SAID = { blocking: ["BARRIER", "POTENTIAL"], first_terms: [], first_place_keys: [] };

async function read(url, { optional = false } = {}) {
  const unreachable = () => {
    throw new Error(`Cannot read ${url}. Check the connection, and that its server allows this page (CORS).`);
  };
  setLoading(url, true);
  try {
    const response = await fetch(url, { cache: "no-cache" }).catch(unreachable);
    // A bucket that may not be listed answers 403 for a missing object.
    if (optional && [403, 404].includes(response.status)) return null;
    if (!response.ok) throw new Error(`Cannot read ${url}: HTTP ${response.status}.`);
    const content = await response.json().catch((error) => (error instanceof SyntaxError ? null : unreachable()));
    if (content?.format !== FORMAT) throw new Error(`${url} is not in a format that this page reads.`);
    return content;
  } finally {
    setLoading(url, false);
  }
}

const folder = (url, relativeTo = location.href) => new URL(url.replace(/\/*$/, "/"), relativeTo);

// Photos stay under the id that they were published with. A short number may be another crossing's id.
const idsItHasHad = ({ id, other_ids: others = [] }) => [id, ...others.filter((other) => /^\d{10}$/.test(other))];

// A failure is forgotten, so that the next click tries again.
function remembering(files) {
  const reading = new Map();
  return (name) => {
    if (!reading.has(name)) {
      reading.set(name, read(new URL(`${name}.json`, files)));
      reading.get(name).catch(() => reading.delete(name));
    }
    return reading.get(name);
  };
}

// A list that is cut into files in order of key.
function inParts(file, name, firstKeys) {
  const partOf = (key) => firstKeys.findLastIndex((first) => first <= key);
  const part = async (number) => (number < 0 ? {} : (await file(`map_${name}_${number}`))[name]);
  return {
    async get(key) {
      const entries = await part(partOf(key));
      return Object.hasOwn(entries, key) ? entries[key] : null;
    },
    // Keys that begin alike are neighbours, so the first few lie in one file or run into the next.
    async beginning(prefix) {
      const first = partOf(prefix);
      const parts = await Promise.all([part(first), firstKeys[first + 1]?.startsWith(prefix) ? part(first + 1) : {}]);
      return parts
        .flatMap(Object.entries)
        .filter(([key]) => key.startsWith(prefix))
        .sort(([a], [b]) => (a < b ? -1 : 1));
    },
  };
}

export async function openRelease(onTrouble) {
  const query = new URLSearchParams(location.search);
  const built = await read("site.json", { optional: query.has("base") });
  const site = query.has("base") ? Object.fromEntries(query) : built;
  const base = folder(site.base);
  const pointer = await read(new URL("latest.json", base), { optional: true });
  if (!pointer) throw new Error(`Nothing is published at ${base}.`);
  const releases = site.releases ? folder(site.releases) : folder(pointer.releases_url ?? "releases", base);
  const files = folder(encodeURIComponent(pointer.release), releases);
  const file = remembering(files);

  async function byCrossing(path) {
    const content = await read(new URL(path, base), { optional: true }).catch(onTrouble);
    return new Map(Object.entries(content?.crossings ?? {}));
  }
  const [manifest, said, conditions, photos] = await Promise.all([
    file("manifest"),
    file("map"),
    byCrossing("conditions/crossings.json"),
    byCrossing("photos/index.json"),
  ]);
  const index = { ...UNLESS_SAID, ...said };
  const crossings = inParts(file, "crossings", index.first_crossing_ids);
  const terms = inParts(file, "terms", index.first_terms);
  const places = inParts(file, "places", index.first_place_keys);

  async function crossing(id) {
    const record = await crossings.get(id);
    return record && { id, ...record };
  }

  async function streams() {
    return (await file("map_streams")).streams.map(([name, group, bounds, number], row) => {
      return { key: ["stream", group, name, number ?? row].join(":"), kind: "stream", name, group, bounds };
    });
  }

  return {
    ...index,
    manifest,
    conditions,
    baseMap: built?.base_map,
    tiles: new URL("fishway.pmtiles", files).href,
    blocks: (status) => index.blocking.includes(status),
    statusToday: ({ id, status }) => conditions.get(id)?.barrier_status ?? status,
    photos: (crossing) => idsItHasHad(crossing).flatMap((id) => photos.get(id) ?? []).map((key) => new URL(`./${key}`, base).href),
    ranking: (code) => file(`map_ranking_${code}`),
    sites: (code) => (index.has_sites ? file(`map_sites_${code}`) : null),
    planned: () => (index.plan ? file("map_plan") : null),
    streams,
    crossing,
    crossingsBeginning: async (prefix) => (await crossings.beginning(prefix)).map(([id, record]) => ({ id, ...record })),
    termsBeginning: terms.beginning,

    // A link keeps working when its crossing is given another id.
    async crossingByAnyId(id) {
      const current = await crossing(id);
      if (current) return current;
      const named = ((await terms.get(plain(id))) ?? []).filter(([kind]) => kind === "crossing");
      return named.length === 1 ? crossing(named[0][1]) : null;
    },

    async place(key) {
      const found = (await places.get(key)) ?? (await streams()).find((stream) => stream.key === key);
      return found && { key, ...found };
    },
  };
}
