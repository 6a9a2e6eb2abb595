"""All that a new kind of source needs. Name its `SourceKind` class in the entry-point group `nightdesk.sources`."""

from activities.sources.base import SourceKind, with_parameters
from activities.web.response import Response, refused, unavailable
from briefing.sources import Listing

__all__ = ["Listing", "Response", "SourceKind", "refused", "unavailable", "with_parameters"]
