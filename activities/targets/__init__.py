"""Where editions are sent."""
