"""Users' tables in and out, and writing a file whole."""
