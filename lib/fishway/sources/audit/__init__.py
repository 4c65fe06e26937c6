"""What a database lacks, or has that is implausible, with the cure for each. Nothing is written."""

from fishway.sources.audit.findings import Finding
from fishway.sources.audit.values import implausible

__all__ = ["Finding", "implausible"]
