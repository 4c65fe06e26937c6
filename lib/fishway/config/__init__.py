"""Bundles: the species, rules and thresholds that a run uses."""

from fishway.config.bundle import Config
from fishway.config.loading import load_config

__all__ = ["Config", "load_config"]
