"""Comparison of a modelled group with a reference: a diagnostic that reads the model and never gates it."""

from fishway.errors import FishwayError


class ComparisonError(FishwayError):
    """The model is fine, but it could not be compared."""

    exit_status = 3
