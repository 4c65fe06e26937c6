"""The rules of a field season: the crew's form, its scores, and the size and cost of a repair."""
