"""Vector tiles: what is drawn, how it is cut and encoded, and the archive that holds it."""
