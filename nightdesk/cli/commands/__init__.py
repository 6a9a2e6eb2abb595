"""The commands. A module is named after its command, or after the first of a group."""
