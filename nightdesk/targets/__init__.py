"""All that a new kind of target needs. Name its `Settings` class in the entry-point group `nightdesk.targets`."""

from activities.targets.addresses import Addressed, from_environment
from activities.targets.base import Delivery, NoAnswer, NotDelivered, Place, Receipt, Settings, Target
from briefing.edition import Parcel
from briefing.failure import BadInput

__all__ = [
    "Addressed",
    "BadInput",
    "Delivery",
    "NoAnswer",
    "NotDelivered",
    "Parcel",
    "Place",
    "Receipt",
    "Settings",
    "Target",
    "from_environment",
]
