import pytest

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.run import read_run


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
        ("extends: default\nschema: whse_basemapping", "kept for other tables"),
    ],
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


def test_thresholds_among_the_sources_count_for_bcfishpass_but_yield_to_a_user_bundle(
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
            read_run(conn, load_config(name)).thresholds["co"] for name in ("bcfishpass", "default", tmp_path)
        ]
    assert [(limits.spawn_gradient_max, limits.rear_gradient_max) for limits in coho] == [
        (0.01, 0.01),
        (0.0549, 0.0549),
        (0.02, 0.01),
    ]


def test_both_bundles_live_side_by_side_and_a_schema_follows_its_bundle(new_database, modelled_url):
    url = new_database(modelled_url)
    before = stored_rows(url)
    dispatch(url, load_config("default"), ["all"], jobs=1)
    assert stored_rows(url) == before
    dispatch(url, load_config("default", schema="fresh"), ["all"], jobs=1)
    with db.connect(url) as conn:
        grayling = [
            db.value(conn, f"SELECT count(*) FROM {name}.streams_vw WHERE spawning_gr > 0")
            for name in ("fresh", "fresh_default")
        ]
    assert grayling[0] == grayling[1] > 0
