"""Whether an event is on the domain's subject."""
