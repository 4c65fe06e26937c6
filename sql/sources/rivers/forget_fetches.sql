-- What `make fetch` recorded is about the Atlas's groups, and would vouch for rows that are gone.
DROP TABLE IF EXISTS fishway.downloads, fishway.published_drainage, fishway.published_outlets, fishway.context_groups
