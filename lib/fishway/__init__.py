"""Fishway: fish access, habitat and barriers on the Freshwater Atlas. docs/python.md lists what is public."""

__version__ = "0.1.0"
