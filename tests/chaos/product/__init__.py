"""Nightdesk, as the harness uses it. Every worker imports this with its probe, so nothing is in it."""
