"""What a database lacks, or has that is implausible, with the cure for each. Nothing is written."""
