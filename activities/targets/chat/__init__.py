"""Posts an edition to a chat, through Apprise."""
