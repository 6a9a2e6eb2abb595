"""Tells people what needs them, through Apprise, and pings the heartbeat. No edition waits for any of it."""
