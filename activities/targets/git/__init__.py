"""Publishes to a branch of a git repository."""

from activities.targets.git.formats import Html, Markdown
from activities.targets.git.target import GitTarget

__all__ = ["GitTarget", "Html", "Markdown"]
