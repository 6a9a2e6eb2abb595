"""What keeps a site from being drawn."""


class SiteError(Exception):
    """A template or a record cannot be used. The message names the file."""
