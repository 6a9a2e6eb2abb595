"""Deterministic code: the graph, and the workflows that walk it, publish, trigger and sweep."""
