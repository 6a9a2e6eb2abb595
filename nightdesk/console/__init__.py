"""The console and the JSON API: the commands' operations, for people who have signed in."""

from nightdesk.console.serving import ServedConsole, serving_console

__all__ = ["ServedConsole", "serving_console"]
