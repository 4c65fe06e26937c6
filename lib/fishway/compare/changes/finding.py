"""Setting the stored model beside a reference, or one release beside another."""

from collections.abc import Callable, Sequence

from fishway import db
from fishway.compare import ComparisonError
from fishway.compare.changes import rank_moves
from fishway.compare.changes.change_account import Changes
from fishway.compare.changes.editions import Edition, SchemaEdition, release_edition
from fishway.compare.changes.own_rows import OwnRows
from fishway.compare.changes.pairing import Pair
from fishway.compare.changes.reasons import Reason
from fishway.compare.changes.stretches import Stretches, planned, read_segments
from fishway.compare.changes.tally import Tally
from fishway.compare.references import find_reference
from fishway.compare.references.release import ReleaseReference
from fishway.compare.references.schema import SchemaReference
from fishway.config import Config, load_config
from fishway.config.loading import STANDARD
from fishway.errors import FishwayError, UsageError
from fishway.files.terminal import some_of
from fishway.pipeline.inputs.modelled import groups_draining_through
from fishway.pipeline.inputs.run_groups import resolve_wsgs
from fishway.plan.area import empty_area
from fishway.publish.basis import bundle_basis
from fishway.store import output_schema
from fishway.table import Table

_KINDS = "release:production, release:ua, release:previous, release:ID, schema:NAME or bundle:NAME"


def find_changes(
    conn: db.Connection,
    cfg: Config,
    reference: str,
    wsgs: Sequence[str] | None = None,
    species: Sequence[str] | None = None,
    *,
    for_a_map: bool = False,
) -> Changes:
    """What changed from a reference to the stored model, and why. Nothing is written.

    Args:
        reference: `release:production`, `release:ID`, `schema:NAME`, `bundle:NAME` and so on.
        wsgs: Group codes (default: every group that both have).
        species: Codes or names (default: all with habitat rules).
        for_a_map: Keep the changed reaches, and the streams around them, with their geometry.

    Returns:
        The net change, its causes and the moves in rank. Lengths are km; `as_json()` gives plain values.
    """
    with conn.transaction(force_rollback=True):
        conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        conn.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # a release is read meanwhile
        area = empty_area(conn, cfg, species)
        output_schema.check_migrated(conn, cfg.schema)
        earlier = _edition_of(conn, cfg, reference)
        model = SchemaEdition(conn, cfg, cfg.schema, cfg.schema)
        pair = Pair(earlier, model, bundle_basis(cfg), area.species)
        groups = _groups(conn, pair, wsgs)

        tally = Tally(pair, groups, for_a_map=for_a_map)
        habitat: dict[Edition, list[Table]] = {earlier: [], model: []}
        for wsg in groups:
            stretches = Stretches(pair, wsg)
            tally.add(stretches)
            for half in (stretches.before, stretches.after):
                habitat[half.edition].append(rank_moves.habitat_behind_barriers(pair, half.counted))
        changes = tally.changes(OwnRows(conn, cfg.schema))

        above = groups_draining_through(conn, cfg.schema, groups) & {*model.groups} & {*earlier.groups}
        if earlier.columns("barriers") and earlier.columns("crossings"):
            for side, tables in habitat.items():
                for wsg in sorted(above - {*groups}):
                    counted = planned(pair, side, wsg, read_segments(pair, side, wsg, habitat_only=True))
                    tables.append(rank_moves.habitat_behind_barriers(pair, counted))
            rankings = (rank_moves.ranked(pair, side, area, groups, habitat[side]) for side in habitat)
            changes.rank_moves = rank_moves.rank_moves(next(rankings), next(rankings), tally.gazetteer)
    changes.stale_groups = sorted({*groups, *above}.intersection(model.stale))
    changes.notes = _notes(pair, changes, is_whole=not wsgs)
    return changes


def changes_between(
    before: Edition,
    after: Edition,
    wsgs: Sequence[str],
    own_rows: Callable[[Reason], list[str]] | None = None,
) -> Changes:
    """The net change in `wsgs` and its causes, for every species, from two releases alone. It has no ranks."""
    rules = after.basis or before.basis or bundle_basis(load_config(STANDARD))
    pair = Pair(before, after, rules, list(rules.species))
    tally = Tally(pair, wsgs)
    for wsg in wsgs:
        tally.add(Stretches(pair, wsg))
    changes = tally.changes(own_rows)
    changes.notes = _notes(pair, changes, is_whole=False)
    return changes


def _edition_of(conn: db.Connection, cfg: Config, name: str) -> Edition:
    if not name.partition(":")[2].strip():
        raise UsageError(f'A change report needs {_KINDS}, not "{name}". For bcfishpass, use `make compare`.')
    found = find_reference(conn, name)
    if isinstance(found, ReleaseReference):
        with found.reader() as reader:
            label = found.name if found.release in found.name else f"{found.name} ({found.release})"
            return release_edition(reader, found.release, label)
    if not isinstance(found, SchemaReference):
        raise UsageError(f'A change report needs {_KINDS}, not "{name}".')
    return SchemaEdition(conn, found.cfg or cfg, found.schema, found.name)


def _groups(conn: db.Connection, pair: Pair, wsgs: Sequence[str] | None) -> list[str]:
    model, earlier = pair.after, pair.before
    is_every_group = not wsgs or [word.lower() for word in wsgs] == ["all"]
    groups = (
        sorted({*model.groups} & {*earlier.groups})
        if is_every_group
        else resolve_wsgs(conn, list(wsgs or ()))
    )
    if missing := [wsg for wsg in groups if wsg not in model.groups]:
        raise FishwayError(
            f"{some_of(missing)}: not modelled in {model.name}. Run: make dispatch WSGS={','.join(missing)}"
        )
    if missing := [wsg for wsg in groups if wsg not in earlier.groups]:
        raise ComparisonError(f"The reference {earlier.name} has no segments in {some_of(missing)}.")
    if not groups:
        raise ComparisonError(f"{model.name} and {earlier.name} have no watershed group in common.")
    return groups


def _notes(pair: Pair, changes: Changes, *, is_whole: bool) -> list[str]:
    """What the report leaves out, or cannot know."""
    notes = []
    for side, other in ((pair.before, pair.after), (pair.after, pair.before)):
        if is_whole and (alone := sorted({*side.groups} - {*other.groups})):
            notes.append(f"Only {side.name} has {some_of(alone)}, which this leaves out.")
    if others := [code for code in pair.asked if code not in pair.species]:
        notes.append(f"{pair.before.name} does not model {', '.join(others)}.")
    if not pair.before.columns("barriers"):
        notes.append(f"{pair.before.name} has only streams. `make snapshot` keeps barriers and ranks too.")
    if not pair.before.basis and not changes.is_all_explained:
        notes.append(
            f"{pair.before.name} does not record its thresholds, rules or lakes, so a change in those is unexplained."
        )
    return notes
