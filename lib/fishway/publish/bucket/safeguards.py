"""What an operator must ask for in so many words before an environment's pointer may move."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from fishway import data_env
from fishway.errors import FishwayError, UsageError
from fishway.publish.documents import Pointer


@dataclass(frozen=True)
class Consent:
    drop: Collection[str] = ()  # served groups that may go
    synthetic: bool = False  # whether production may serve invented streams
    accept: str | None = None  # the id of one release that may pass the gate

    def accepts(self, release: str) -> bool:
        """An id ends with its content's digest, and begins with a date that depends on when it is uploaded."""
        return self.accept is not None and self.accept.rpartition("-")[2] == release.rpartition("-")[2]


NO_CONSENT = Consent()


def check_groups(
    environment: str,
    served: Collection[str],
    coming: Collection[str],
    consent: Consent,
    release: str | None = None,
) -> list[str]:
    """The `served` groups that `coming` lacks and that `consent` lets go. Production refuses to lose any other.

    `release` is the id of what is coming, once it has one.
    """
    named = {wsg.upper() for wsg in consent.drop}
    lost = set(served) - set(coming)
    is_accepted = consent.accepts(release) if release else consent.accept is not None
    if (unasked := lost - named) and environment == data_env.PRODUCTION and not is_accepted:
        or_accept = f", or let this one release through with ACCEPT={release}" if release else ""
        raise UsageError(
            f"{environment} would stop serving {', '.join(sorted(unasked))}: a release replaces the last one "
            f"whole.\nInclude them, or drop them with DROP={','.join(sorted(lost))} (--drop){or_accept}. "
            "Nothing was changed."
        )
    if staying := named & set(coming):
        raise UsageError(
            f"DROP names {', '.join(sorted(staying))}, which the release holds. DROP only allows a group "
            "to go; WSGS= chooses the groups of a release. Nothing was changed."
        )
    return sorted(lost & named)


def check_synthetic(environment: str, is_synthetic: bool, consent: Consent) -> None:
    """Refuse invented streams in production, unless `consent` allows them."""
    if is_synthetic and environment == data_env.PRODUCTION and not consent.synthetic:
        raise UsageError(
            "This release has synthetic streams, which describe no real place. Use DATA_ENV=ua or dev, "
            "or put it in production with ALLOW_SYNTHETIC=1 (--allow-synthetic). Nothing was changed."
        )


def check_unmoved(environment: str, pointer: Pointer | None, started: datetime | None, cure: str) -> None:
    """Refuse, ending with `cure`, if the pointer was written after `started`, when the work was asked for."""
    if started and pointer and pointer.published_at and pointer.published_at > started:
        raise FishwayError(
            f"Since this run began, {environment} has gone from {pointer.previous or 'nothing'} "
            f"to {pointer.release}. Nothing was changed. {cure}"
        )


def check_not_withdrawn(environment: str, pointer: Pointer | None, release: str) -> None:
    """An unchanged model gives the same release again, which would quietly undo a rollback from it."""
    if pointer and pointer.is_rollback and release == pointer.previous:
        raise UsageError(
            f"This model gives release {release}, which {environment} was rolled back from. Nothing was "
            f"changed. To serve it again: make promote DATA_ENV={environment} RELEASE={release}"
        )
