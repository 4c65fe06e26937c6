"""Source data: from files and public downloads into PostGIS."""
