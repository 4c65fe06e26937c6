import shutil

import openpyxl
import pytest
import yaml

from dispatching import stored_rows
from fishway import db
from fishway.config import defect_switches, load_config
from fishway.config.loading import BUNDLES
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.inputs.run import read_run
from support import ROOT, reference_case


def bundle(folder, text="extends: standard", **tables):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(text)
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text(rows)
    return folder


def own_limits(cfg, code="co"):
    return cfg.species[code].thresholds.model_dump(exclude_unset=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: bcfishpass\nspeces: {}", 'unknown key "speces"'),
        ("extends: default\nspecies: {co: {rearing: {rulez: []}}}", 'unknown key "species.co.rearing.rulez"'),
        ("extends: bcfishpas", "Did you mean bcfishpass?"),
        ("extends: .", "extends itself"),
        ("extends: default\nspecies: [co", "not valid YAML"),
        ("just words", "must hold keys and values"),
        (
            "extends: default\naccess_models: {bt: {gradient_limit: 25}}",
            "gradient_limit: Input should be less than or equal to 1",
        ),
        ("extends: default\nspecies: {xx: {name: X, access_model: yy}}", 'no access model "yy"'),
        ("extends: default\nspecies: {dv: {spawning: {}}}", "no thresholds"),
        ("extends: default\nspecies: {co: {spawning: {channel: wide}}}", 'no channel "wide"'),
        ("extends: default\nspecies: {'a; drop': {name: X, access_model: bt}}", "should match pattern"),
        ("extends: default\naccess_models: {bt: {observations: {species: [stt]}}}", 'no species "stt"'),
        ("extends: standard\nspecies: {}\n\nspecies: {}", 'line 4: "species" is given already on line 2'),
        ("extends: standard\nspecies: {co: {name: A, name: B}}", '"name" is given already'),
        ("extends: standard\nspecies:\n  co:\n    # name: A\n", 'line 3: "co" has no value'),
        ("extends: standard\naccess_models: {st: {gradient_limit: 0,16}}", '"16" has no value'),
        ("extends: standard\nbreak_order:\n  -\n  - barriers", "line 3: an item of the list is empty"),
        ("extends: standard\naccess_models: {st: {observatons: null}}", 'key "access_models.st.observatons"'),
        ("extends: standard\nspecies: {coho: null}", 'unknown key "species.coho"'),
        ("extends: standard\nchannels: &a {x: *a}", "used inside itself"),
        ("extends: standard\nchannels: " + "[" * 500 + "]" * 500, "nested over"),
        (
            "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases",
        ),
        ("format: 3\nextends: standard", "format 3"),
        ("extends: default\nschema: whse_basemapping", "kept for other tables"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_bundle_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UsageError) as error:
        load_config(tmp_path)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("rows", "message"),
    [("CO,steep", "line 2: spawn_gradient_max"), ("CX,0.1", 'line 2: the bundle has no species "CX"')],
)
def test_a_bad_threshold_is_named_by_its_line(tmp_path, rows, message):
    (tmp_path / "config.yaml").write_text("extends: bcfishpass")
    (tmp_path / "thresholds.csv").write_text(f"species_code,spawn_gradient_max\n{rows}\n")
    with pytest.raises(UsageError, match=message):
        load_config(tmp_path)


def test_thresholds_among_the_sources_count_for_standard_but_yield_to_a_user_bundle(
    new_database, loaded_url, tmp_path
):
    (tmp_path / "config.yaml").write_text("extends: bcfishpass")
    (tmp_path / "thresholds.csv").write_text("Species Code;Spawn Gradient Max\nco;0,02\n")
    with db.connect(new_database(loaded_url)) as conn:
        columns = ", ".join(
            f"0.01 AS {name}" for name in type(load_config().base_thresholds["co"]).model_fields
        )
        table = "bcfishpass.parameters_habitat_thresholds"
        conn.execute(
            f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} AS SELECT 'CO' AS species_code, {columns}"
        )
        coho = [
            read_run(conn, load_config(name)).thresholds["co"] for name in ("standard", "default", tmp_path)
        ]
    assert [(limits.spawn_gradient_max, limits.rear_gradient_max) for limits in coho] == [
        (0.01, 0.01),
        (0.0549, 0.0549),
        (0.02, 0.01),
    ]


def test_both_bundles_live_side_by_side_and_a_schema_follows_its_bundle(new_database, modelled_url, basin):
    url = new_database(modelled_url)
    before = stored_rows(url)
    dispatch(url, load_config("default"), [basin.dam_group], jobs=1)
    assert stored_rows(url) == before
    dispatch(url, load_config("default", schema="fresh"), [basin.dam_group], jobs=1, replace=True)
    with db.connect(url) as conn:
        grayling = [
            db.value(conn, f"SELECT count(*) FROM {name}.streams_vw WHERE spawning_gr > 0")
            for name in ("fresh", "fresh_default")
        ]
    assert grayling[0] == grayling[1] > 0


def test_the_bundle_is_the_one_named_or_else_the_setting_or_else_standard(monkeypatch):
    assert (load_config().name, load_config().schema) == ("standard", "fresh")
    monkeypatch.setenv("CONFIG", "bcfishpass")
    assert (load_config().name, load_config().schema) == ("bcfishpass", "fresh")
    assert load_config("default").name == "default"


def test_a_users_bundle_has_a_name_and_a_schema_of_its_own(tmp_path):
    parent = bundle(tmp_path / "team", "extends: standard\nschema: ours")
    child = bundle(tmp_path / "Rivière 2", "extends: ../team")
    (tmp_path / "loose.yaml").write_text("extends: default")
    copy = shutil.copytree(BUNDLES / "standard", tmp_path / "standard")
    assert [
        (cfg.name, cfg.schema) for cfg in map(load_config, (parent, child, tmp_path / "loose.yaml", copy))
    ] == [
        ("team", "ours"),
        ("Rivière 2", "fresh_riviere_2"),
        ("loose", "fresh_loose"),
        ("standard_copy", "fresh"),
    ]
    assert load_config(copy).digest == load_config().digest


def test_the_digest_is_of_what_the_model_reads_and_a_bundle_says_what_it_needs(tmp_path):
    standard = load_config()
    (tmp_path / "config.yaml").write_text(
        "extends: standard\nspecies: {co: {name: Silver, rearing: {weights: [{factor: 3}]}}}"
    )
    weighted = load_config(tmp_path)
    assert weighted.digest == standard.digest and weighted.planning_digest != standard.planning_digest
    assert standard.needs_gradients and standard.needs_sizes and standard.needs_presence
    (tmp_path / "config.yaml").write_text("extends: generic\naccess_models: {fish: {gradient_limit: 0.1}}")
    assert load_config(tmp_path).needs_gradients and not load_config(tmp_path).needs_sizes
    (tmp_path / "config.yaml").write_text("extends: generic\naccess_models: {fish: {gradient_limit: null}}")
    with pytest.raises(UsageError, match="gradient_limit: Field required"):
        load_config(tmp_path)


def test_a_written_null_removes_a_key_or_blanks_a_threshold(tmp_path):
    text = "extends: standard\naccess_models: {st: {observations: ~}}\n"
    text += "species: {co: {thresholds: {rear_mad_min: null}}}"
    cfg = load_config(bundle(tmp_path, text))
    assert (cfg.access_models["st"].observations, own_limits(cfg)) == (None, {"rear_mad_min": None})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_bundle_is_read_as_any_editor_saves_it(tmp_path, encoding):
    text = "extends: standard\r\nspecies: {co: {name: Saumon argenté}}\r\n"
    (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
    (tmp_path / "Thresholds.CSV").write_bytes("species_code,rear_mad_min,notes\nCO,2,été\n".encode(encoding))
    cfg = load_config(tmp_path)
    assert (cfg.species["co"].name, own_limits(cfg)) == ("Saumon argenté", {"rear_mad_min": 2})


def test_a_blank_cell_keeps_the_parents_threshold_and_two_values_are_refused(tmp_path):
    rows = "species_code,spawn_gradient_max,rear_gradient_max\nCO,0.01,\nGR,,0.02\n"
    cfg = load_config(bundle(tmp_path, "extends: default", thresholds=rows))
    assert (own_limits(cfg), own_limits(cfg, "gr")["spawn_gradient_max"]) == (
        {"spawn_gradient_max": 0.01},
        0.0249,
    )
    bundle(tmp_path, "extends: default\nspecies: {co: {thresholds: {spawn_gradient_max: 0.02}}}")
    with pytest.raises(UsageError, match=r"spawn_gradient_max is 0\.02, but 0\.01 in thresholds\.csv"):
        load_config(tmp_path)


def test_thresholds_may_be_in_one_tab_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these numbers"])
    tab = book.create_sheet("limits")
    for row in (["species_code", "spawn_gradient_max"], ["CO", 0.025]):
        tab.append(row)
    book.save(bundle(tmp_path) / "thresholds.xlsx")
    (tmp_path / "~$thresholds.xlsx").touch()
    assert own_limits(load_config(tmp_path)) == {"spawn_gradient_max": 0.025}
    book.copy_worksheet(tab)
    book.save(tmp_path / "thresholds.xlsx")
    with pytest.raises(UsageError, match="all hold thresholds"):
        load_config(tmp_path)


@pytest.mark.parametrize(
    "name", ["thresholds.xlsx", "threshold.csv", "thresholds.ods", "overrides/fixes.csv"]
)
def test_a_table_that_would_go_unread_is_refused(tmp_path, name):
    (bundle(tmp_path, thresholds="species_code\nCO\n") / "overrides").mkdir()
    (tmp_path / name).touch()
    with pytest.raises(UsageError, match=f"{name} would go unread"):
        load_config(tmp_path)


def test_an_edit_to_a_copy_of_the_standard_thresholds_wins_over_the_sources(tmp_path):
    table = shutil.copytree(BUNDLES / "standard", tmp_path / "mine") / "thresholds.csv"
    table.write_text(table.read_text().replace("CO,0.0549", "CO,0.03"))
    assert own_limits(load_config(table.parent)) == {"spawn_gradient_max": 0.03}


def test_a_whole_copy_of_bcfishpass_in_format_1_keeps_its_rules(tmp_path):
    content = yaml.safe_load((BUNDLES / "standard" / "config.yaml").read_text())
    exact = load_config("bcfishpass")
    del content["format"], content["observation_aliases"]
    del content["structures"]["same_crossing_m"], content["pscis"]["no_culverts_on"]
    switches_of_format_1 = """dams_ignore_fixes control_rows_keep_falls barriers_sharing_an_id_are_lifted_together
        side_channel_barriers_block_main_flow culvert_fix_deletes_crossing shared_link_drops_assessment
        upstream_species_need_own_observation spawning_minimum_is_exclusive rearing_gap_limit_is_exclusive
        blank_discharge_limits_fail some_totals_are_unfilled below_barriers_subtracts totals_left_at_zero"""
    content["quirks"] = exact.quirks.model_dump(include=set(switches_of_format_1.split()))
    content |= exact.model_dump(include={"name", "species", "access_models"}, exclude_unset=True)
    copy = bundle(tmp_path / "mine", yaml.safe_dump(content, sort_keys=False))
    shutil.copy(BUNDLES / "standard" / "thresholds.csv", copy)
    assert (load_config(copy).name, load_config(copy).digest) == ("mine", exact.digest)


def test_the_corrections_are_all_that_parts_standard_from_bcfishpass():
    standard, exact, names = (
        load_config(),
        load_config("bcfishpass"),
        [each.name for each in defect_switches.every()],
    )
    assert defect_switches.undone(standard, names).digest == exact.digest
    assert defect_switches.made(exact, names).digest == standard.digest
    for corrected in (standard, load_config("default")):
        assert defect_switches.made_by(corrected) == defect_switches.every()
    assert defect_switches.made_by(exact) == []


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("yaml_repeated_key", "line 7: .* line 3"),
        ("yaml_empty_key", 'line 5: "observations" has no value'),
        ("yaml_aliases", "aliases"),
    ],
)
def test_the_faulty_reference_bundles_are_refused(case, message):
    with pytest.raises(UsageError, match=message):
        load_config(reference_case(case))


def test_the_reference_bundle_with_no_schema_keeps_out_of_fresh():
    assert load_config(reference_case("no_schema")).schema == "fresh_no_schema"


def test_the_docs_give_each_correction_in_its_own_words():
    page = (ROOT / "docs" / "bundles.md").read_text()
    assert [
        each.name for each in defect_switches.every() if f"| `{each.name}` | {each.defect} |" not in page
    ] == []
