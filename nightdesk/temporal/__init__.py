"""Temporal as its clients see it: a connection, the schedules, and a server of the workspace's own."""
