"""Each row is a function of the outlets and the sizes that yields its lines."""
