"""The benchmark: the project's own scripts, timed as whole processes on the embedded server."""
