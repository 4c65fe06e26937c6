"""Download the public sources that data-raw/sources.yaml lists, and keep track of their versions."""
