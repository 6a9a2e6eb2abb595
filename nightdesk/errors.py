"""Why a command stops, beside `BadInput` and `StoreUnavailable`."""


class Unreachable(Exception):
    """Temporal could not be reached or started."""


class ActDeclined(Exception):
    """The request was well formed, but no longer applies."""


class Moved(ActDeclined):
    """What the act is on is no longer as its author saw it."""


class NotWritten(ActDeclined):
    """A policy file cannot be written from here. It has the lines for whoever can."""

    def __init__(self, why: str, file: str, to_add: str, to_remove: str = "") -> None:
        super().__init__(why)
        self.file, self.to_add, self.to_remove = file, to_add, to_remove


class Unseen(ActDeclined):
    """The act names no state, and could undo or repeat something that its author does not know of."""
