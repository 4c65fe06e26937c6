"""The demo: a synthetic basin, loaded and modelled in a database of its own."""
