"""How much one caller may ask of one console process."""

from collections import Counter
from datetime import datetime

from fastapi import HTTPException

MAX_BODY_BYTES = 2**20
MAX_FORM_FIELDS = 5_000
REQUESTS_A_MINUTE = 600
SIGN_INS_A_MINUTE = 20


class Rate:
    def __init__(self, most_a_minute: int) -> None:
        self._most, self._counts = most_a_minute, Counter[str]()
        self._minute: datetime | None = None

    def count(self, caller: str, now: datetime) -> None:
        if (minute := now.replace(second=0, microsecond=0)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[caller] += 1
        if self._counts[caller] > self._most:
            raise HTTPException(
                429, f"more than {self._most} requests in a minute", {"Retry-After": str(60 - now.second)}
            )
