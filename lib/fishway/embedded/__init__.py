"""Servers and tools that Fishway installs from conda-forge for itself."""
