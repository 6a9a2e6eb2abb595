"""Sends an edition as mail."""

from activities.targets.mail.target import MailTarget

__all__ = ["MailTarget"]
