"""Watershed codes, upstream and downstream, and line geometry, on arrays alone."""
