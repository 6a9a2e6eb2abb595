"""The static site: from its records to its files. Nothing here writes, so any target that holds files can use it.

This file imports nothing. Targets are opened in several threads at once, each by way of another of these modules, and
a circle through here could hand one of them half a module.
"""
