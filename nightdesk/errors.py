"""Why a command stops, beside `BadInput` and `StoreUnavailable`."""


class Unreachable(Exception):
    """Temporal could not be reached or started."""


class Declined(Exception):
    """The request was well formed, but no longer applies."""
