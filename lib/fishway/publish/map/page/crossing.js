import { button, byId, element, kilometres, sentence } from "./dom.js";
import { STRUCTURES, kind, statuses, structureIcon } from "./symbols.js";

const STAGES = ["Spawning", "Rearing", "One or both"];
const quiet = (text) => element("p", { className: "quiet" }, text);
const part = (id, title, ...content) => element("section", { id }, element("h3", {}, title), ...content);
const statusToday = (release, crossing) => release.conditions.get(crossing.id)?.barrier_status ?? crossing.status;
const title = (crossing) => crossing.stream ?? "Unnamed stream";

function status(release, crossing) {
  const label = (code) => kind(statuses(release.legend), code).label;
  const condition = release.conditions.get(crossing.id);
  const today = statusToday(release, crossing);
  const pscis = condition?.pscis_status ?? crossing.pscis_status;
  const facts = [
    ["Name", crossing.name],
    ["Kind", [crossing.feature, crossing.structure].filter((v, i, all) => v && all.indexOf(v) === i).map(sentence).join("; ")],
    ["PSCIS", pscis && sentence(pscis)],
    ["Assessed", crossing.assessed],
    ["Comment", crossing.comment],
    ["Location", `${crossing.point[1]}, ${crossing.point[0]} (${crossing.group})`],
  ].filter(([, value]) => value);
  return element(
    "section",
    { id: "status" },
    element(
      "p",
      { className: "status" },
      structureIcon(release.legend, crossing.source, today),
      condition?.removed ? "No structure here" : label(today),
    ),
    label(today) !== label(crossing.status) &&
      quiet(`When the streams were modelled its status was: ${label(crossing.status).toLowerCase()}.`),
    element("dl", {}, facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
  );
}

function habitat(species, crossing, { goToStream }) {
  const lengths = crossing.km[species.code];
  const blocks = ["BARRIER", "POTENTIAL"].includes(crossing.status);
  const columns = [...(blocks ? [["Opened by a fix", 0]] : []), ["All upstream", STAGES.length]];
  // A release that is still served may hold a gain that was found by subtracting, and is below zero.
  const row = (stage, index) =>
    lengths[index + STAGES.length] !== null &&
    element(
      "tr",
      {},
      element("th", { scope: "row" }, stage),
      columns.map(([, offset]) => element("td", {}, `${kilometres(Math.max(lengths[index + offset], 0))} km`)),
    );
  const opens = blocks && crossing.opens_bounds && lengths?.slice(0, STAGES.length).some((km) => km > 0);
  return part(
    "habitat",
    `Habitat: ${species.name}`,
    lengths
      ? element(
          "table",
          {},
          element("tr", {}, element("td"), columns.map(([name]) => element("th", { scope: "col" }, name))),
          STAGES.map(row),
        )
      : quiet("None is recorded above this crossing."),
    lengths && !blocks && quiet("The model lets fish through here, so no habitat is highlighted."),
    opens && quiet("Highlighted on the map, up to the next barriers."),
    opens && button("link", () => goToStream(crossing.opens_bounds), "Zoom to it"),
    crossing.closed_to.includes(species.code) && quiet("A natural barrier downstream closes this reach to them."),
    crossing.lacks_groups && quiet(`Incomplete until ${crossing.lacks_groups.join(", ")} is modelled.`),
  );
}

function barriersBelow(release, below, { goToCrossing }) {
  const entry = (barrier) =>
    button(
      "entry",
      () => goToCrossing(barrier.id),
      structureIcon(release.legend, barrier.source, statusToday(release, barrier)),
      element(
        "span",
        {},
        [barrier.name, title(barrier)].filter(Boolean).join(", "),
        element("small", {}, `${kind(STRUCTURES, barrier.source).label} ${barrier.id}`),
      ),
    );
  return part(
    "below",
    "Barriers below",
    quiet(below.length ? "Nearest first. Fish must pass each to get here." : "No structure blocks the way up to here."),
    element("ol", {}, below.map((barrier) => element("li", {}, entry(barrier)))),
  );
}

function photos(urls, crossing) {
  const photo = (href, index) =>
    element(
      "a",
      { href, target: "_blank", rel: "noopener" },
      element("img", { src: href, alt: `Photo ${index + 1} of crossing ${crossing.id}`, loading: "lazy" }),
    );
  return part("photos", "Photos", urls.length ? element("div", {}, urls.map(photo)) : quiet("None published."));
}

export function showCrossing(release, species, crossing, below, actions) {
  byId("crossing").replaceChildren(
    button("link", actions.closeCrossing, "← Ranked barriers"),
    element("h2", {}, title(crossing)),
    quiet(`${kind(STRUCTURES, crossing.source).label} ${crossing.id}`),
    status(release, crossing),
    habitat(species, crossing, actions),
    barriersBelow(release, below, actions),
    photos(release.photos(crossing.id), crossing),
  );
  byId("crossing").scrollTop = 0;
}
