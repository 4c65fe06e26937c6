"""The gate: production's pointer does not move to a much changed release until an operator accepts that one."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fishway import cli, data_env
from fishway.errors import FishwayError
from fishway.publish import documents
from fishway.publish.bucket import safeguards
from fishway.publish.bucket.gate_findings import (
    Contents,
    Findings,
    Limits,
    hold_against,
    read_limits,
    some_faults,
)
from fishway.publish.bucket.s3 import Bucket
from fishway.publish.bucket.safeguards import Consent
from fishway.publish.documents import Acceptance

log = logging.getLogger(__name__)

FAULTS_RECORDED = 50


class Explanation(NamedTuple):
    """The causes of what changed, for a terminal and for a job's summary."""

    text: str = ""
    markdown: str = ""


class Passage(NamedTuple):
    """What the pointer records of how its release came through."""

    dropped: Sequence[str] = ()
    accepted: Acceptance | None = None


@dataclass(frozen=True)
class Gate:
    """`explain` finds the causes. `summary` is a Markdown file that each verdict is added to."""

    explain: Callable[[Findings], Explanation] | None = None
    summary: Path | None = None

    @cached_property
    def limits(self) -> Limits:
        """Read when first needed, so that a mistyped setting cannot hold up a rollback."""
        return read_limits()

    def examine(
        self, bucket: Bucket, served: str | None, candidate: Contents, consent: Consent
    ) -> Findings | None:
        """Hold a candidate against the release `served`, if that is another. A lost group is refused here."""
        if not served or served == candidate.release:
            return None
        try:
            earlier = Contents(served, documents.read_manifest(bucket, served), bucket)
        except FishwayError as error:
            return _unreadable(served, candidate, error)
        groups = earlier.manifest.groups, candidate.manifest.groups
        try:
            dropped = safeguards.check_groups(bucket.environment, *groups, consent, candidate.release)
        except FishwayError as refusal:
            self._add_to_summary(f"## Stopped: release `{candidate.release}`", str(refusal))
            raise
        try:
            return hold_against(earlier, candidate, self.limits, dropped)
        except FishwayError as error:
            return _unreadable(served, candidate, error)

    def judge(self, environment: str, findings: Findings | None, consent: Consent) -> Passage:
        """Report the findings. In production, raise FishwayError for any fault that `consent` does not accept."""
        if findings is None:
            return Passage()
        release, faults = findings.candidate.release, findings.faults
        is_accepted = bool(faults) and consent.accepts(release)
        is_stopped = bool(faults) and environment == data_env.PRODUCTION and not is_accepted
        beside = f"{findings.served_release}, which {environment} serves"
        if faults:
            heading = f"Release {release} differs from {beside}, by more than the gate allows:"
        else:
            heading = f"Release {release} passes the gate. Beside {beside}, no km moved by {self.limits}."
        ending = self._ending(environment, release, consent) if faults else ""
        explanation = self._explanation(findings)

        title = "Stopped" if is_stopped else "Accepted" if is_accepted else "Reported" if faults else "Passed"
        bullets = "- " + some_faults(faults, "\n- ") if faults else ""
        self._add_to_summary(
            f"## {title}: release `{release}`", heading, bullets, ending, explanation.markdown
        )
        report = "\n".join(filter(None, [heading, bullets, explanation.text, ending]))
        if is_stopped:
            raise FishwayError(report)
        log.log(logging.WARNING if faults else logging.INFO, "%s", report)
        if not is_accepted:
            return Passage(findings.dropped)
        record = Acceptance(
            release=release,
            held_against=findings.served_release,
            faults=faults[:FAULTS_RECORDED],
            accepted_at=documents.now(),
        )
        return Passage(findings.dropped, record)

    def _ending(self, environment: str, release: str, consent: Consent) -> str:
        limits = f"The gate stops a loss, or a move of {self.limits}."
        if consent.accepts(release):
            return f"{limits} This release was accepted, and that is recorded with it."
        if environment != data_env.PRODUCTION:
            return f"{limits} In {environment} it only reports."
        another = f" The release that was accepted, {consent.accept}, is another." if consent.accept else ""
        return (
            f"{limits} Production still serves what it did.{another}\nIf these changes are meant: "
            f"make promote DATA_ENV={environment} RELEASE={release} ACCEPT={release}"
        )

    def _explanation(self, findings: Findings) -> Explanation:
        if not self.explain or not findings.served or not findings.changed_groups:
            return Explanation()
        try:
            return self.explain(findings)
        except Exception as error:  # the verdict stands without its causes, whatever a damaged file raises
            log.warning("The causes could not be found. %s", cli.describe(error))
            return Explanation()

    def _add_to_summary(self, *paragraphs: str) -> None:
        if self.summary:
            with self.summary.open("a", encoding="utf-8") as file:
                file.writelines(f"{paragraph}\n\n" for paragraph in paragraphs if paragraph)


def _unreadable(served: str, candidate: Contents, error: FishwayError) -> Findings:
    return Findings(served, None, candidate, lost=[f"the two cannot be compared: {error}"])
