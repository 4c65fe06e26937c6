// The data: the release that a base URL points at, with that base's conditions and photos.

const FORMAT = 1;

async function read(url, { optional = false } = {}) {
  const response = await fetch(url, { cache: "no-cache" }).catch(() => {
    throw new Error(`Cannot read ${url}. Check the connection, and that its server allows this page (CORS).`);
  });
  // A bucket that may not be listed answers 403 for a missing object.
  if (optional && [403, 404].includes(response.status)) return null;
  if (!response.ok) throw new Error(`Cannot read ${url}: HTTP ${response.status}.`);
  const content = await response.json().catch(() => null);
  if (content?.format !== FORMAT) throw new Error(`${url} is not in a format that this page reads.`);
  return content;
}

const folder = (url, relativeTo = location.href) => new URL(url.replace(/\/*$/, "/"), relativeTo);

export async function openRelease(onTrouble) {
  const query = new URLSearchParams(location.search);
  const site = query.has("base") ? Object.fromEntries(query) : await read("site.json");
  const base = folder(site.base);
  const pointer = await read(new URL("latest.json", base), { optional: true });
  if (!pointer) throw new Error(`Nothing is published at ${base}.`);
  const releases = site.releases ? folder(site.releases) : folder(pointer.releases_url ?? "releases", base);
  const files = folder(encodeURIComponent(pointer.release), releases);

  const reading = new Map();
  function file(name) {
    if (!reading.has(name)) {
      // A failure is forgotten, so that the next click tries again.
      reading.set(name, read(new URL(name, files)));
      reading.get(name).catch(() => reading.delete(name));
    }
    return reading.get(name);
  }
  async function byCrossing(path) {
    const content = await read(new URL(path, base), { optional: true }).catch(onTrouble);
    return new Map(Object.entries(content?.crossings ?? {}));
  }
  const [manifest, index, conditions, photos] = await Promise.all([
    file("manifest.json"),
    file("map.json"),
    byCrossing("conditions/crossings.json"),
    byCrossing("photos/index.json"),
  ]);

  const firstIds = index.first_crossing_ids;
  const fileOf = (id) => firstIds.findLastIndex((first) => first <= id);
  const crossingsIn = async (number) => (await file(`map_crossings_${number}.json`)).crossings;

  return {
    ...index,
    manifest,
    conditions,
    tiles: new URL("fishway.pmtiles", files).href,
    photos: (id) => (photos.get(id) ?? []).map((key) => new URL(`./${key}`, base).href),
    streams: async () => (await file("map_streams.json")).streams,
    ranking: (code) => file(`map_ranking_${code}.json`),

    async crossing(id) {
      const crossings = fileOf(id) < 0 ? {} : await crossingsIn(fileOf(id));
      return Object.hasOwn(crossings, id) ? { id, ...crossings[id] } : null;
    },

    // Ids that begin alike are neighbours, so the first few lie in one file or run into the next.
    async crossingsBeginning(prefix) {
      const numbers = [fileOf(prefix), fileOf(prefix) + 1].filter(
        (number, next) => number >= 0 && (!next || firstIds[number]?.startsWith(prefix)),
      );
      const found = (await Promise.all(numbers.map(crossingsIn))).flatMap(Object.entries);
      return found
        .filter(([id]) => id.startsWith(prefix))
        .map(([id, crossing]) => ({ id, ...crossing }))
        .sort((a, b) => (a.id < b.id ? -1 : 1));
    },
  };
}
