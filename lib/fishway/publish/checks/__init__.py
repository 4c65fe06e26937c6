"""Checks of what is published, made through the public URL with no credentials."""
