"""Reading the web: a guarded client, and parsers that never fetch."""
