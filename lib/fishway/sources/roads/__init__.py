"""Crossings from roads: where the roads and railways of a user's files meet the loaded streams."""
