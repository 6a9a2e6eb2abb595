"""Where a process's log goes, and in what form. Whatever is logged for a run carries its id and its trace's."""

import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from activities.telemetry.propagation import log_ids
from briefing.failure import BadInput
from briefing.plain_text import without_bidi_controls

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def to_standard_error() -> None:
    logging.basicConfig(handlers=[_formatted(logging.StreamHandler())])
    logging.getLogger("activities").setLevel(logging.INFO)


@contextmanager
def to_file(path: Path) -> Iterator[None]:
    """Keeps a passing worker's log out of the command's own output."""
    handler = _formatted(logging.FileHandler(path, delay=True, encoding="utf-8", errors="replace"))
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.close()


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ids = f" [{known['run_id']} {known['trace_id']}]" if (known := log_ids()) else ""
        line = f"{self.formatTime(record)} {record.levelname} {record.name}{ids}: {super().format(record)}"
        # Indented, so that no text from outside can pass for a record of its own.
        return _CONTROL.sub("�", without_bidi_controls(line)).replace("\n", "\n    ")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **log_ids(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry | getattr(record, "fields", {}))


_FORMATS = {"text": _Text, "json": _Json}


def _formatted(handler: logging.Handler) -> logging.Handler:
    wanted = os.environ.get("NIGHTDESK_LOG_FORMAT", "").strip().lower() or "text"
    if wanted not in _FORMATS:
        raise BadInput(f"NIGHTDESK_LOG_FORMAT should be {' or '.join(_FORMATS)}, not {wanted!r}")
    handler.setFormatter(_FORMATS[wanted]())
    return handler
