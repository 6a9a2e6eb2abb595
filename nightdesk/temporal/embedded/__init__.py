"""A Temporal server of the workspace's own, for when no address is set."""
