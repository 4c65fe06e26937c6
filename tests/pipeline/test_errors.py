"""Bad usage gets a short message that names the cause, and changes nothing."""

import shutil
import subprocess
import sys

import pytest

from fishway import db
from fishway.config import load_config
from fishway.embedded.postgres import free_port
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from fishway.store import output_schema
from support import ROOT, run_script


@pytest.fixture
def url(new_database, loaded_url):
    return new_database(loaded_url)


@pytest.mark.parametrize(
    ("change", "wsg", "message"),
    [
        ("SELECT", "SYAAX", 'Unknown watershed group "SYAAX". Did you mean SYAA?'),
        ("DROP TABLE cabd.dams", "SYAA", "cabd.dams is missing"),
        (
            "ALTER TABLE bcfishobs.observations DROP species_code",
            "SYAA",
            "observations has no column species_code",
        ),
        (
            "DELETE FROM bcfishpass.parameters_habitat_method WHERE watershed_group_code = 'SYAA'",
            "SYAA",
            "not a run group",
        ),
        ("DELETE FROM bcfishpass.wsg_species_presence", "SYAA", "SPECIES=bt,co"),
        (
            "CREATE SCHEMA fresh; CREATE TABLE fresh.streams (theirs int)",
            "SYAA",
            "tables that Fishway did not make",
        ),
    ],
)
def test_a_fault_in_the_database_is_named(url, change, wsg, message):
    with db.connect(url) as conn:
        conn.execute(change)
        with pytest.raises(UsageError) as error:
            dispatch(url, load_config(), [wsg])
        assert message in str(error.value)
        assert output_schema.version(conn, "fresh") == 0


def test_an_unreachable_database_is_named_without_its_password():
    port = free_port()
    result = run_script(
        "wsgs_dispatch.sh", "--wsgs=A", DATABASE_URL=f"postgresql://me:hunter2@127.0.0.1:{port}/fish"
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"127.0.0.1:{port}/fish" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_schema_from_a_later_release_is_refused(new_database, modelled_url):
    with db.connect(new_database(modelled_url)) as conn:
        conn.execute("UPDATE fresh.schema_version SET version = version + 1")
        with pytest.raises(UsageError, match="Upgrade Fishway"):
            wsg_states(conn, load_config())


def test_an_empty_source_is_called_out_with_its_cost(url, basin, caplog):
    with db.connect(url) as conn:
        conn.execute("DELETE FROM bcfishobs.observations")
    dispatch(url, load_config(), basin.groups[:1])
    assert "No rows in bcfishobs.observations: no barrier is lifted" in caplog.text


def test_every_column_of_the_results_has_a_comment(modelled_url):
    with db.connect(modelled_url) as conn:
        bare = conn.execute(
            "SELECT attrelid::regclass::text, attname FROM pg_attribute WHERE attnum > 0"
            " AND col_description(attrelid, attnum) IS NULL AND attrelid = ANY (%s::regclass[])",
            [
                [
                    f"fresh.{name}"
                    for name in (
                        "streams",
                        "barriers",
                        "crossings",
                        "streams_vw",
                        "crossings_vw",
                        "streams_habitat_co",
                    )
                ]
            ],
        )
        assert bare.fetchall() == []


def test_the_model_runs_with_no_comparison_or_publishing_code_present(url, basin, tmp_path):
    for folder in ("lib", "bin", "sql", "data-raw"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("compare", "publish", "plan")
        )
    command = [sys.executable, tmp_path / "bin/wsg_pipeline_run.py", "--wsg", basin.headwater]
    settings = {"PYTHONPATH": str(tmp_path / "lib"), "DATABASE_URL": url}
    result = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert result.stdout.startswith(f"{basin.headwater}: ran"), result.stderr
