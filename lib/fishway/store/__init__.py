"""The output schema: its migrations, layout, packing, views, upkeep and locks."""
