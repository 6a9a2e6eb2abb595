"""Runs an edition's nodes again, outside Temporal, on a database that cannot be written."""
