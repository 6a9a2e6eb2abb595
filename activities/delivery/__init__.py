"""A publisher's side of the worker: claim, send, and record what came of it."""
