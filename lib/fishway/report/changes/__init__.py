"""A change report, for a terminal, a job summary, a browser or QGIS."""
