"""Where editions are sent."""

from collections.abc import Mapping
from typing import Any, cast

from activities.targets.base import Place, Settings, Target
from briefing.policy.file import parse_target
from store.target_kinds import installed_kinds
from store.workspace import Workspace


def open_target(settings: Mapping[str, Any], workspace: Workspace, domain: str) -> Target:
    """Raises BadInput if the kind is not installed or the settings cannot be used. Nothing is contacted."""
    return settings_of(settings).open(place_of(workspace, domain))


def settings_of(stored: Mapping[str, Any]) -> Settings:
    return cast(Settings, parse_target(dict(stored), installed_kinds()))


def place_of(workspace: Workspace, domain: str) -> Place:
    return Place(domain, workspace.home, workspace.templates(domain))
