"""Running the model against the database: what to read, what is current, and how results are stored."""
