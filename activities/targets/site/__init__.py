"""The static site: from its records to its files. Nothing here writes, so any target that holds files can use it."""

from activities.targets.site import paths
from activities.targets.site.pages import Files, render
from activities.targets.site.records import Records, SiteError

__all__ = ["Files", "Records", "SiteError", "paths", "render"]
