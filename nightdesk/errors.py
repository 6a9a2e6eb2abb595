"""Why a command stops, beside `BadInput` and `StoreUnavailable`."""


class Unreachable(Exception):
    """Temporal could not be reached or started."""


class Declined(Exception):
    """The request was well formed, but no longer applies."""


class Moved(Declined):
    """What the act is on is no longer as its author saw it."""


class Unseen(Declined):
    """The act names no state, and could undo or repeat something that its author does not know of."""
