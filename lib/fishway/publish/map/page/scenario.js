// What repairing the ticked barriers would open and cost: the figures of `make scenario FIX=`.

export const STAGES = ["Spawning", "Rearing", "One or both"];

// The ticked barriers, those above that some fish already pass, and those below any of them.
async function involved(release, ticked) {
  const records = new Map();
  const gaining = new Set();
  async function read(id) {
    if (!records.has(id)) records.set(id, await release.crossing(id));
    return records.get(id);
  }
  async function gains(id) {
    if (gaining.has(id)) return;
    gaining.add(id);
    const barrier = await read(id);
    if (!barrier) return;
    const below = fragments(barrier).flatMap((fragment) => fragment.below);
    await Promise.all([...below.map(read), ...(barrier.leaking_above ?? []).map(gains)]);
  }
  await Promise.all(ticked.map(({ id }) => gains(id)));
  return { records, gaining: [...gaining].map((id) => records.get(id)).filter(Boolean) };
}

const fragments = (barrier) => barrier.fragments ?? [{ below: barrier.below ?? [], km: barrier.km }];

export async function runScenario(release, { code }, ids) {
  const named = await Promise.all(ids.map(release.crossingByAnyId));
  const crossings = [...new Map(named.filter(Boolean).map((crossing) => [crossing.id, crossing])).values()];
  const ticked = crossings.filter(({ status }) => release.blocks(status));
  const fixed = new Set(ticked.map(({ id }) => id));
  const { records, gaining } = await involved(release, ticked);
  const passesToday = (id) => records.get(id)?.passes?.[code] ?? 0;
  const passesThen = (id) => (fixed.has(id) ? 1 : passesToday(id));
  const shareThrough = (way, passes) => way.reduce((share, id) => share * passes(id), 1);

  const km = STAGES.map(() => 0);
  const opened = new Set();
  for (const barrier of gaining) {
    for (const { below, km: lengths } of fragments(barrier)) {
      const way = [barrier.id, ...below];
      const gained = shareThrough(way, passesThen) - shareThrough(way, passesToday);
      // A species with no rearing rules has only spawning, which is then all its habitat.
      const [spawning = 0, rearing, either] = lengths[code] ?? [];
      [spawning, rearing ?? 0, either ?? spawning].forEach((length, stage) => (km[stage] += gained * Math.max(length, 0)));
      if (gained > 0) opened.add(barrier.id);
    }
  }
  const inTheWay = new Set(ticked.flatMap(({ below = [] }) => below).filter((id) => !passesThen(id)));
  return {
    ticked,
    km,
    cost: ticked.reduce((sum, { cost = 0 }) => sum + cost, 0),
    uncosted: ticked.filter(({ cost }) => cost === undefined),
    opened: [...opened],
    inTheWay: [...inTheWay].map((id) => records.get(id) ?? { id }),
    ignored: ids.filter((_, index) => !fixed.has(named[index]?.id)),
  };
}
