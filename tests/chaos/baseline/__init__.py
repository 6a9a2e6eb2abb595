"""A plain Temporal pipeline to compare with. The sandbox imports this with its workflow, so nothing is in it."""
