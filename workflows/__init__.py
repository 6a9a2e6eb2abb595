"""Deterministic code: the workflows that walk the graph, publish, trigger and sweep, and the one that runs scripts."""
