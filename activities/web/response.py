"""What a fetch returns. It lives apart from the client so that parsers load no network code."""

from dataclasses import dataclass, field
from datetime import datetime

from w3lib.encoding import html_to_unicode


@dataclass(frozen=True)
class Response:
    url: str
    """After redirects, and without credentials."""
    content_type: str
    """The whole header, with its charset, or "" if there was none."""
    body: bytes = field(repr=False)
    fetched_at: datetime

    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body, url=self.url)[1]
