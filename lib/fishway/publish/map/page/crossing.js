// A crossing's panel: what it is, how to get there, and what fixing it would do.

import { degreesText, directions, utmText } from "./coordinates.js";
import { button, definitions, element, link, quiet } from "./dom.js";
import { costOf, crossingList, tickBox } from "./rows.js";
import { STAGES } from "./scenario.js";
import { STATUSES, kind, structureIcon, structureLabel } from "./symbols.js";
import { joined, kilometres, sentence, streamOf } from "./words.js";

const part = (id, title, ...content) => element("section", { id }, element("h3", {}, title), content);

function status(release, crossing, actions) {
  const label = (code) => kind(STATUSES, code).label;
  const today = release.statusToday(crossing);
  return element(
    "section",
    { id: "status" },
    element(
      "p",
      { className: "status" },
      structureIcon(release.legend, crossing.source, today),
      release.conditions.get(crossing.id)?.removed ? "No structure here" : label(today),
    ),
    tickBox(release, crossing, actions, "Tick to fix"),
    label(today) !== label(crossing.status) &&
      quiet(`When the streams were modelled its status was: ${label(crossing.status).toLowerCase()}.`),
  );
}

// What the road's class says better is left out.
const kindOf = ({ feature, structure, road_class: roadClass }) =>
  joined([!roadClass && feature?.replace("ROAD, DEMOGRAPHIC", "PUBLIC ROAD"), structure].map(sentence), "; ");

function where(crossing) {
  const hasRoad = crossing.road || crossing.road_class;
  return part(
    "where",
    "Getting there",
    definitions([
      ["Name", crossing.name !== crossing.road && crossing.name],
      ["Road", hasRoad && (crossing.road ?? "No name recorded")],
      ["Class", crossing.road_class],
      ["Surface", crossing.surface ?? (hasRoad && crossing.feature !== "RAIL" && "Not recorded")],
      [hasRoad ? "Tenure" : "Owner", crossing.tenure ?? (hasRoad && "None recorded")],
      ["Kind", kindOf(crossing)],
      ["UTM", utmText(crossing.point)],
      ["Degrees", degreesText(crossing.point)],
    ]),
    directions(crossing.point),
  );
}

function assessment(release, crossing) {
  const stage = release.conditions.get(crossing.id)?.pscis_status ?? crossing.pscis_status;
  const cost = costOf(release, crossing);
  const facts = definitions([
    ["Assessed", crossing.assessed ?? (crossing.source === "MODELLED CROSSINGS" && "Never")],
    ["Stage", stage !== "ASSESSED" && sentence(stage)],
    ["Score", crossing.score],
    ["Habitat value", sentence(crossing.habitat_value)],
    ["Channel", crossing.width_m && `${crossing.width_m.toFixed(1)} m wide`],
    ["Tracked as", sentence(crossing.tracking)],
    ["Fix", crossing.fix],
    ["Cost", cost ? [element("strong", {}, cost), element("small", {}, crossing.cost_source)] : crossing.cost_source],
    ["Crew", crossing.crew],
    ["Comment", joined([crossing.comment, crossing.crew_comment], " ")],
  ]);
  return facts.children.length > 0 && part("assessment", "Assessment and repair", facts);
}

function habitat(release, species, crossing, { goToBounds }) {
  const lengths = crossing.km[species.code];
  const blocks = release.blocks(crossing.status);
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
    opens && button("link", () => goToBounds(crossing.opens_bounds), "Zoom to it"),
    crossing.closed_to.includes(species.code) && quiet("A natural barrier downstream closes this reach to them."),
    crossing.lacks_groups && quiet(`Incomplete until ${crossing.lacks_groups.join(", ")} is modelled.`),
  );
}

function barriersBelow(release, below, actions) {
  return part(
    "below",
    "Barriers below",
    quiet(below.length ? "Nearest first. Fish must pass each to get here." : "No structure blocks the way up to here."),
    crossingList(release, below, actions),
  );
}

function ids({ id, pscis_id: pscis, modelled_id: modelled, reference, other_ids: others = [], group }) {
  const named = [["Crossing", id], ["PSCIS", pscis], ["Modelled", modelled], ["Crew's reference", reference]];
  const rest = others.filter((other) => !named.some(([, value]) => value === other));
  return part("ids", "Ids", definitions([...named, ["Also", joined(rest)], ["Watershed group", group]]));
}

function photos(urls, crossing) {
  const photo = (href, index) =>
    link(href, element("img", { src: href, alt: `Photo ${index + 1} of crossing ${crossing.id}`, loading: "lazy" }));
  return part("photos", "Photos", urls.length ? element("div", {}, urls.map(photo)) : quiet("None published."));
}

export function crossingPanel(release, { species, crossing, below, place }, actions) {
  return [
    button("link", actions.closePanel, `← Back to ${place?.name ?? "the list"}`),
    element("h2", {}, streamOf(crossing)),
    quiet(`${structureLabel(release.legend, crossing.source)} ${crossing.id}`),
    status(release, crossing, actions),
    where(crossing),
    assessment(release, crossing),
    habitat(release, species, crossing, actions),
    barriersBelow(release, below, actions),
    ids(crossing),
    photos(release.photos(crossing), crossing),
  ];
}
