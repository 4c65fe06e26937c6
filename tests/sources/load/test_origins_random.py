"""Random loads, edits, fetches and unloads, beside a pile of dictionaries that says what should be in force."""

import random
from dataclasses import dataclass

import pyarrow as pa
import pytest

from fishway.errors import UsageError
from fishway.sources.kinds import KINDS
from fishway.sources.load import load_sources
from fishway.sources.load.unload import unload_sources
from sources.load import kit

KEYS = range(1, 10)
GROUPS = ["SYAA", "SYAB", "SYAC"]
FILES = ["north", "south", "west"]
GONE = None  # a layer's word that a key has no row


def group_of(key):
    return GROUPS[key % 3]


@dataclass
class Layer:
    name: str
    rows: dict
    kept_groups: frozenset = frozenset()


class WouldAskError(Exception):
    pass


class Pile:
    """Layers from the bottom up: the published rows, then each load and each edit in its turn."""

    def __init__(self, is_fix):
        self.is_fix, self.layers = is_fix, [Layer("published", {})]

    def in_force(self, layers=None):
        rows = {key: value for layer in layers or self.layers for key, value in layer.rows.items()}
        return {key: value for key, value in rows.items() if value is not GONE}

    def fetch(self, rows, groups):
        others = {k: v for k, v in self.layers[0].rows.items() if group_of(k) not in groups}
        self.layers[0].rows = others | {k: v for k, v in rows.items() if group_of(k) in groups}

    def edit(self, key, value):
        for layer in self.layers:
            if layer.name == "SQL":
                layer.rows.pop(key, None)
        if value is not GONE or any(key in layer.rows for layer in self.layers):
            self.layers.append(Layer("SQL", {key: value}))

    def unload(self, name):
        self.layers = [layer for layer in self.layers if layer.name.removeprefix("former ") != name]

    def load(self, name, rows, agreed):
        last = next((layer for layer in self.layers if layer.name == name), Layer(name, {}))
        had = {key for key, value in last.rows.items() if value is not GONE}
        removals = dict.fromkeys(last.rows.keys() - had - self.in_force().keys(), GONE)
        new, former = Layer(name, removals | rows, last.kept_groups), Layer(f"former {name}", {})
        if rows and had and not had & rows.keys():
            if agreed is None:
                raise WouldAskError
            new = Layer(name, dict(rows))
            if agreed != GROUPS:
                former.rows = {
                    k: v for k, v in last.rows.items() if k not in had or group_of(k) not in agreed
                }
        layers = [former if layer is last else layer for layer in self.layers] + [new]
        if not self.is_fix:
            reached = {group_of(key) for key in rows} - (new.kept_groups if agreed is None else set())
            others = [key for key in self.in_force(layers) if key not in rows and group_of(key) in reached]
            if others and agreed is None:
                raise WouldAskError
            if others:
                new.rows |= {key: GONE for key in others if group_of(key) in agreed}
                new.kept_groups = frozenset(map(group_of, others)) - set(agreed)
        self.layers = layers


class Statuses:
    """A fix table."""

    name, key, value = "user_pscis_barrier_status", "stream_crossing_id", "notes"

    def save(self, rows, folder):
        lines = [f"{key},BARRIER,{group_of(key)},{value}" for key, value in rows.items()]
        header = f"{self.key},user_barrier_status,watershed_group_code,notes"
        return kit.write(folder / f"{self.name}.csv", header, *lines)


class Observations:
    """A source table, whose keys are text."""

    name, key, value = "observations", "observation_key", "species_code"

    def save(self, rows, folder):
        columns = {name: [None] * len(rows) for name in KINDS[self.name].required}
        columns |= {self.key: list(map(str, rows)), self.value: list(rows.values())}
        columns["watershed_group_code"] = list(map(group_of, rows))
        typed = {name: pa.array(values, pa.string()) for name, values in columns.items()}
        return kit.save(pa.table(typed), folder, self.name)


@pytest.mark.parametrize(("table", "seed"), [(Statuses(), 1), (Observations(), 2)])
def test_the_rows_in_force_are_those_of_the_pile_and_none_goes_unasked(empty, tmp_path, table, seed):
    rng, kind = random.Random(seed), KINDS[table.name]
    pile, edited = Pile(kind.is_fix), set()

    def some_rows():
        return {key: rng.choice(["CO", "BT"]) for key in rng.sample(KEYS, rng.choice([0, 1, 2, 3, 5, 8]))}

    def fetch():
        rows, groups = some_rows(), GROUPS if kind.is_fix else rng.choice([GROUPS, GROUPS[:1], GROUPS[1:]])
        scope = {"whole": True} if groups == GROUPS else {"groups": tuple(groups)}
        load_sources(empty, [kit.published(table.save(rows, tmp_path / "published"), **scope)])
        pile.fetch(rows, groups)
        edited.clear()

    def load():
        name, rows = rng.choice(FILES), some_rows()
        agreed = rng.choice([None, None, None, [], GROUPS, GROUPS[:1]])
        answer = None if agreed is None else ["all"] if agreed == GROUPS else agreed or ["none"]
        path = table.save(rows, tmp_path / name)
        try:
            pile.load(name, rows, agreed)
        except WouldAskError:
            with pytest.raises(UsageError, match="REPLACE=all"):
                load_sources(empty, [path])
            return
        load_sources(empty, [path], replace=answer)
        edited.clear()

    def edit():
        key, value = rng.choice([key for key in KEYS if key not in edited] or [10]), f"typed {rng.random()}"
        where = f"WHERE {table.key} = '{key}'"
        if key not in pile.in_force():
            columns = f"{table.key}, {table.value}, watershed_group_code"
            empty.execute(
                f"INSERT INTO {kind.qualified} ({columns}) VALUES ('{key}', '{value}', '{group_of(key)}')"
            )
        elif rng.random() < 0.5:
            for word in ("a slip", value):
                empty.execute(f"UPDATE {kind.qualified} SET {table.value} = '{word}' {where}")
        else:
            empty.execute(f"DELETE FROM {kind.qualified} {where}")
            value = GONE
        pile.edit(key, value)
        edited.add(key)

    def unload():
        names = {
            layer.name for layer in pile.layers if layer.name in FILES or (layer.name == "SQL" and layer.rows)
        }
        if names:
            name = rng.choice(sorted(names))
            unload_sources(empty, [name if name == "SQL" else tmp_path / name])
            pile.unload(name)
            edited.clear()

    streams = f"CREATE SCHEMA whse_basemapping; CREATE TABLE {KINDS['fwa_stream_networks_sp'].qualified} AS"
    empty.execute(f"{streams} SELECT unnest(ARRAY{GROUPS}) AS watershed_group_code")
    fetch()
    for number in range(50):
        step = rng.choice([load, load, load, edit, edit, fetch, unload])
        step()
        expected = sorted(pile.in_force().items(), key=str)
        assert kit.rows(empty, table.name, f"{table.key}::int, {table.value}") == expected, (number, step)
