"""From the paths that a user gives to typed rows, each under the table that it belongs to."""
