"""Exports, and what is published from them to an S3-compatible bucket."""
