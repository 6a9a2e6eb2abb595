"""From articles to events, and from events to the few that make an edition."""
