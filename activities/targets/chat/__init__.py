"""Posts an edition to a chat, through Apprise."""

from activities.targets.chat.target import ChatTarget

__all__ = ["ChatTarget"]
