"""The replay's short cuts give what modelling everything again would."""

from dataclasses import replace

import pytest

from fishway import db
from fishway.compare.agreement import value_reader
from fishway.compare.replay import Replay
from fishway.compare.replay.reuse import Reuse
from fishway.compare.replay.variants import inputs_of, with_defects
from fishway.compare.sides import POSITION, Segments, StreamsView
from fishway.config import defect_switches, load_config
from fishway.model.group import Group
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.stages import run_phases
from fishway.table import Table

EVERY = frozenset(each.label for each in defect_switches.every())
VARIANTS = [EVERY, *(frozenset([label]) for label in sorted(EVERY))]


def counted(segments):
    values = value_reader(segments)
    return [(line, start, end, values(codes)) for line, start, end, codes in segments.rows]


def in_full(group, inputs, columns):
    tables = dict(inputs)
    for stage in ("barriers", "model"):
        run_phases(group, stage, tables)
    results = {}
    for name in ("streams", "streams_access", "streams_habitat", "streams_mapping_code"):
        results |= tables[name].columns
    codes = zip(*(results[name].tolist() for name in columns), strict=True)
    return Segments(
        columns, list(zip(*(results[name].tolist() for name in POSITION), codes, strict=True)), ""
    )


def check_every_defect(url, wsg):
    """Of a group with none below it. Returns how many of the sets of defects changed something."""
    cfg = load_config()
    with db.connect(url) as conn:
        run, columns = read_run(conn, cfg), StreamsView.find(conn, cfg.schema).columns
        inputs = inputs_of(conn, run, wsg, "barriers", "model")
        lines = set(inputs["features"].blue_line_key.tolist())
        plain, *replayed = map(counted, Replay(conn, run, wsg, columns).segments(VARIANTS, lines))
    for defects, found in zip([frozenset(), *VARIANTS], [plain, *replayed], strict=True):
        group = replace(run.group(wsg), cfg=with_defects(cfg, defects))
        assert found == counted(in_full(group, inputs, columns)), sorted(defects)
    return sum(found != plain for found in replayed)


def test_each_defect_gives_the_segments_of_a_full_run_on_the_basin(basin, modelled_url):
    assert check_every_defect(modelled_url, basin.groups[0]) > 1


@pytest.mark.parametrize(("name", "wsg"), [("bulkley", "BULK"), ("cascade", "LOWR")])
def test_each_defect_gives_the_segments_of_a_full_run_on_the_reference_data(name, wsg, reference_url):
    assert check_every_defect(reference_url(name), wsg) > 1


def test_a_rule_is_applied_again_only_for_a_defect_in_a_setting_that_it_reads():
    applied = []

    def westslope_rule(group):
        applied.append(group.cfg.species["wct"].spawning.ignores_barriers_by_discharge)
        return Table()

    reuse = Reuse(kept=2)
    for defects in ([], ["STEELHEAD_OBSERVATIONS"], ["WESTSLOPE_ABOVE_BARRIERS"], EVERY):
        reuse.result(
            westslope_rule, Group("BULK", with_defects(load_config(), frozenset(defects)), {}, {}, {})
        )
    assert applied == [False, True]
