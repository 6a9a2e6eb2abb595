"""The activities' side of users' workflows."""
