"""The catalogue of public sources: where each file is, and whom to credit for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import yaml

from fishway import paths, settings
from fishway.errors import UsageError

REFERENCE = "reference"  # the dataset that is compared with, not modelled from


@dataclass(frozen=True)
class Host:
    url: str
    etag_is_md5: bool = False
    live: bool = False
    commit: str = ""
    branch: str = ""

    def locate(self, path: str) -> str:
        """The public address of a file, or its place under SOURCES_MIRROR: <mirror>/<host name>/<path>."""
        url = f"{self.url.format(commit=self.commit)}/{path}"
        mirror = settings.get("SOURCES_MIRROR")
        if not mirror:
            return url
        # Addresses are recorded in the database and in releases, so they must hold no password or token.
        if not mirror.startswith(("http://", "https://")) or set(mirror) & set("@?#"):
            raise UsageError(
                "SOURCES_MIRROR should look like https://host/folder. Put any login in ~/.netrc."
            )
        return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"


@dataclass(frozen=True)
class Source:
    """A file upstream. data-raw/sources.yaml explains the options."""

    dataset: str
    table: str
    host: Host
    url: str
    suffix: str
    usual_rows: int
    by_group: bool
    optional: bool
    group: str | None = None  # where there is a file for each group

    @property
    def name(self) -> str:
        return f"{self.table}/{self.group}" if self.group else self.table

    def files_for(self, groups: Iterable[str]) -> list["Source"]:
        if "{group}" not in self.url:
            return [self]
        return [replace(self, url=self.url.replace("{group}", group), group=group) for group in groups]


@cache
def _catalogue() -> dict[str, Any]:
    return yaml.safe_load((paths.DATA_RAW / "sources.yaml").read_text(encoding="utf-8"))


def _source(name: str, dataset: dict[str, Any], table: str, file: dict[str, Any]) -> Source:
    host = Host(**_catalogue()["hosts"][dataset["host"]])
    # A table's name, which some files repeat, has a dot of its own.
    suffix = dataset.get("suffix") or "".join(PurePosixPath(file["path"].replace(table, "table")).suffixes)
    return Source(
        dataset=name,
        table=table,
        host=host,
        url=host.locate(file["path"]),
        suffix=suffix,
        usual_rows=file.get("rows", 0),
        by_group=file.get("by_group", False),
        optional=file.get("optional", dataset.get("optional", False)),
    )


def datasets() -> list[str]:
    return list(_catalogue()["datasets"])


def sources() -> dict[str, Source]:
    """By the table that each fills, named with its schema."""
    return {
        table: _source(name, dataset, table, file)
        for name, dataset in _catalogue()["datasets"].items()
        for table, file in dataset["files"].items()
    }


def group_list_url() -> str:
    entry = _catalogue()["group_list"]
    return Host(**_catalogue()["hosts"][entry["host"]]).locate(entry["path"])


def credits(tables: Iterable[str]) -> list[dict[str, str]]:
    """Credit and licence for each dataset that fills one of `tables`, named with their schemas."""
    used, licences = set(tables), _catalogue()["licences"]
    return [
        {
            "dataset": name,
            "credit": dataset["credit"],
            "licence": licences[dataset["licence"]]["name"],
            "licence_url": licences[dataset["licence"]]["url"],
        }
        for name, dataset in _catalogue()["datasets"].items()
        if used & dataset["files"].keys()
    ]
