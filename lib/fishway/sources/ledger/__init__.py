"""The record of what is loaded: the tables that Fishway owns, and where each row came from."""
