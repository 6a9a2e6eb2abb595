"""Where editions are sent."""

from collections.abc import Mapping
from typing import Any, cast

from activities.targets.base import Place, Settings, Target
from briefing.policy_file import parse_target
from store.target_kinds import installed_kinds
from store.workspace import Workspace


def open_target(settings: Mapping[str, Any], workspace: Workspace, domain: str) -> Target:
    """Raises BadInput if the kind is not installed or the settings cannot be used. Nothing is contacted."""
    kind = cast(Settings, parse_target(dict(settings), installed_kinds()))
    return kind.open(Place(domain, workspace.home, workspace.templates(domain)))
