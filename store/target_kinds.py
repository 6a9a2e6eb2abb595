"""The kinds of target that are installed."""

from briefing.policy.targets import TargetKinds, TargetSettings
from store.entry_points import Kinds


def installed_kinds() -> TargetKinds:
    return Kinds("nightdesk.targets", TargetSettings, "Settings")
