"""What people and programs are shown, from SQL alone."""
