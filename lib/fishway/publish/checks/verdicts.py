"""What the checks share: their options, their results, and how those are shown."""

import argparse
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from tabulate import tabulate

from fishway import cli
from fishway.errors import FishwayError, UsageError
from fishway.publish.bucket.public import Site

log = logging.getLogger(__name__)


class Skipped(Exception):
    """There was nothing to check, for the reason given."""


@dataclass(frozen=True)
class Result:
    outcome: Literal["passed", "FAILED", "skipped"]
    name: str
    detail: str


def attempt(name: str, check: Callable[..., str], *args: Any) -> Result:
    """A check returns what it saw, or raises what is wrong."""
    try:
        return Result("passed", name, check(*args))
    except Skipped as reason:
        return Result("skipped", name, str(reason))
    except FishwayError as error:
        return Result("FAILED", name, str(error))


def parser(description: str | None) -> argparse.ArgumentParser:
    result = cli.parser(description)
    result.add_argument("--base-url", help="the public URL (default: DATA_BASE_URL)")
    result.add_argument("--env", help="add this environment's prefix (default: use the URL as given)")
    result.add_argument("--releases-url", help="where releases are (default: where latest.json says)")
    result.add_argument("--strict", action="store_true", help="count a skipped check as a failure")
    return result


def report(args: argparse.Namespace, checks: Callable[[Site], Iterable[Result]]) -> int:
    """Run checks on the site that `args` name, print a table, and return the exit status."""
    site = Site(args.base_url, args.env, args.releases_url)
    log.info("Environment %s: %s", args.env or "as given", site.base_url)
    results: list[Result] = []
    try:
        for result in checks(site):
            results.append(result)
    except UsageError:
        raise
    except FishwayError as error:
        results.append(Result("FAILED", "finding the release", str(error)))
        results.append(Result("skipped", "the remaining checks", "they need the release"))
    rows = [(result.outcome, result.name, result.detail) for result in results]
    print(tabulate(rows, headers=["result", "check", "detail"], disable_numparse=True))
    passed, failed, skipped = (
        sum(row[0] == word for row in rows) for word in ("passed", "FAILED", "skipped")
    )
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or (skipped and args.strict) else 0
