"""What Temporal's schedules set off: editions, the sweeper and polls."""
