"""What people have been told, so that they are told it once."""
