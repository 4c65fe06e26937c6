"""What a run reads from the database, and the digests that say when it has changed."""
