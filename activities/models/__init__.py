"""Calls to language models: capped, recorded, and never repeated."""
