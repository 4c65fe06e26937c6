"""Documents for people: the report on a watershed and its plan, and the report of what changed."""
