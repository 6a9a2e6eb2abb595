"""Why a command stops, beside `BadInput` and `StoreUnavailable`."""


class Unreachable(Exception):
    """Temporal could not be reached or started."""


class ActDeclined(Exception):
    """The request was well formed, but no longer applies."""


class Moved(ActDeclined):
    """What the act is on is no longer as its author saw it."""


class Unseen(ActDeclined):
    """The act names no state, and could undo or repeat something that its author does not know of."""
