"""The web map: a static site on MapLibre and PMTiles, and a loopback server for it."""
