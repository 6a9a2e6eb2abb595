"""The static site: from its records to its files. Nothing here writes, so any target that holds files can use it."""

from activities.targets.site import paths
from activities.targets.site.errors import SiteError
from activities.targets.site.pages import render
from activities.targets.site.records import Records

__all__ = ["Records", "SiteError", "paths", "render"]
