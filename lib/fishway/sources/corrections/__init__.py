"""What became of the user's own corrections: those that had no effect, or a surprising one, and why."""

from fishway.sources.corrections.listing import report_fates, update_fates

__all__ = ["report_fates", "update_fates"]
