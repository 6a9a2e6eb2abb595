"""The kinds of source that are installed."""

from briefing.policy.sources import SourceKinds, SourceLocator
from store.entry_points import Kinds


def installed_source_kinds() -> SourceKinds:
    return Kinds("nightdesk.sources", SourceLocator, "SourceKind")
