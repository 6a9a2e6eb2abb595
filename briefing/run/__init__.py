"""A run of an edition: its nodes' contracts, its state, and what people can change about it."""
