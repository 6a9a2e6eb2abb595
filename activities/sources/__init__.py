"""From a source's address to its items. Only `activities.web` fetches."""
