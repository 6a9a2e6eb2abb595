"""Reading again what editions quote."""
