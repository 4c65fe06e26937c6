"""Releases, conditions and photos in an S3-compatible bucket."""
