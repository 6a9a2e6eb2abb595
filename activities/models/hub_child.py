"""Fetches a model into the hub's cache, and reports on standard output with a JSON object to a line."""

import json
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any, Self, cast

from huggingface_hub import constants, hf_hub_download, list_repo_files

from activities.models.model_files import SETTINGS, TOKENIZER, ModelFiles, Purpose
from briefing.phrases import with_codes


class _Bar:
    """As much of tqdm as the hub's client uses."""

    def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
        self._done, self._total = initial, total or 0

    def __enter__(self) -> Self:
        self.update(0)
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, more: int) -> None:
        self._done += more
        _report(done=self._done, total=self._total)


def _report(**news: object) -> None:
    print(json.dumps(with_codes(news)), flush=True)


def _fetch(name: str, purpose: Purpose) -> None:
    offered = list_repo_files(name)

    def download(file: str) -> Path:
        _report(file=file)
        return Path(hf_hub_download(name, file, tqdm_class=cast(Any, _Bar)))

    settings = [download(file) for file in SETTINGS if file in offered]
    weights = ModelFiles(settings[0].parent if settings else Path()).weights(purpose, offered)
    download(TOKENIZER)
    download(weights)  # Last, so that a cache which has the weights has the rest.


def _stop_at_end_of_input() -> None:
    """Which also comes when the parent is killed. Interrupted, the client deletes the part that it has written."""
    os.read(0, 1)
    signal.pthread_kill(cast(int, threading.main_thread().ident), signal.SIGINT)


def main(name: str, purpose: Purpose) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    # With the usual 10 MB between reports, a slow line could not be told from a dead one.
    constants.DOWNLOAD_CHUNK_SIZE = 256 * 1024
    try:
        _fetch(name, purpose)
    except Exception as error:  # The client has no narrower class.
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        _report(status=status, error=str(error) or type(error).__name__)
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], cast(Purpose, sys.argv[2]))
