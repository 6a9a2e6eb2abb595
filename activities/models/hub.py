"""Finds a model in the hub's cache, and fetches it only if it is not there.

The hub's client waits for ever for some answers, prints its retries, and cannot be cancelled. So it runs in a child
process, which is ended when the hub falls silent or the work is no longer wanted.
"""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from select import select
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from huggingface_hub import constants, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError

from activities.models import downloads
from activities.models.downloads import Download
from activities.models.model_files import CONFIG, ModelFiles, Purpose, UnusableModel
from briefing.phrases import Phrase, from_codes

SECONDS_OF_SILENCE = 30
MOST_MINUTES = 40
"""Less than a node may take, so that a slow line costs a run its meaning and no more."""
MINUTES_BEFORE_ANOTHER_TRY = 10
_GLANCE_SECONDS = 0.1
_SECONDS_BETWEEN_LOG_LINES = 10

log = logging.getLogger(__name__)
_one_at_a_time = threading.Lock()
_failures: dict[tuple[str, Purpose], tuple[float, str]] = {}


def files_of(name: str, purpose: Purpose, checkpoint: Callable[[], None]) -> ModelFiles:
    """`checkpoint` is called often, and may raise to stop the wait. A failure stands for some minutes."""
    if cached := _cached(name, purpose):
        return cached
    while not _one_at_a_time.acquire(timeout=_GLANCE_SECONDS):
        checkpoint()
    try:
        return _cached(name, purpose) or _fetched(name, purpose, checkpoint)
    finally:
        _one_at_a_time.release()


def is_cached(name: str, purpose: Purpose) -> bool:
    with suppress(UnusableModel):
        return _cached(name, purpose) is not None
    return False


def forget_failures() -> None:
    _failures.clear()


def _cached(name: str, purpose: Purpose) -> ModelFiles | None:
    try:
        config = try_to_load_from_cache(name, CONFIG)
    except HFValidationError:
        raise UnusableModel(Phrase("it is neither a folder nor a name that the model hub could have")) from None
    if isinstance(config, str):
        with suppress(UnusableModel):  # The hub may have what the cache lacks.
            files = ModelFiles(Path(config).parent)
            files.weights(purpose)
            return files
    return None


def _fetched(name: str, purpose: Purpose, checkpoint: Callable[[], None]) -> ModelFiles:
    until, why = _failures.get((name, purpose), (0, ""))
    if time.monotonic() < until:
        raise UnusableModel(why)
    log.info("fetching the model %s into %s", name, constants.HF_HUB_CACHE)
    try:
        _run_child(name, purpose, checkpoint)
        if not (files := _cached(name, purpose)):
            raise UnusableModel(Phrase("it changed on the model hub while it was being fetched"))
    except UnusableModel as error:
        log.info("the model %s was not fetched: %s", name, error)
        _failures[name, purpose] = time.monotonic() + 60 * MINUTES_BEFORE_ANOTHER_TRY, str(error)
        raise
    log.info("fetched the model %s", name)
    return files


def _run_child(name: str, purpose: Purpose, checkpoint: Callable[[], None]) -> None:
    settings = {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "HF_HUB_CACHE": constants.HF_HUB_CACHE,
        "HF_HUB_DISABLE_TELEMETRY": "1",
        # Plain HTTP, whose steady progress is what tells a slow hub from a dead one.
        "HF_HUB_DISABLE_XET": "1",
    }
    command = [sys.executable, "-P", "-m", "activities.models.hub_child", name, purpose]
    with Popen(
        command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=os.environ | settings, start_new_session=True
    ) as child:
        assert child.stdin is not None
        try:
            _follow(child, Download(model=name), checkpoint)
        finally:
            child.stdin.close()  # Which it takes as the word to clean up and go.
            with suppress(TimeoutExpired):
                child.wait(2)
            child.kill()
            downloads.announce(None)


def _follow(child: Popen[bytes], download: Download, checkpoint: Callable[[], None]) -> None:
    assert child.stdout is not None
    started = heard = logged = time.monotonic()
    downloads.announce(download)
    while True:
        checkpoint()
        # A mirror that answers may still have to fetch the file itself, which is what the hub's setting is raised for.
        patience = max(SECONDS_OF_SILENCE, constants.HF_HUB_DOWNLOAD_TIMEOUT if download.file else 0)
        if time.monotonic() - started > 60 * MOST_MINUTES:
            raise UnusableModel(Phrase("fetching it took more than {minutes} minutes", MOST_MINUTES))
        if not select([child.stdout], [], [], _GLANCE_SECONDS)[0]:
            if time.monotonic() - heard > patience:
                raise UnusableModel(Phrase("the model hub sent nothing for {seconds} s", patience))
            continue
        if not (line := child.stdout.readline()):
            if status := child.wait():
                raise UnusableModel(Phrase("the process that was fetching it ended with status {status}", status))
            return
        match from_codes(json.loads(line)):
            case {"status": int(status)}:
                raise UnusableModel(Phrase("the model hub answered with status {status}", status))
            case {"error": Phrase() as why}:
                raise UnusableModel(why)
            case {"error": str(error)}:
                raise UnusableModel(Phrase("it could not be fetched: {error}", first_line(error)))
            case {"file": str(file)}:
                download = Download(model=download.model, file=file)
            case progress:
                download = download.model_copy(update=progress)
                if time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                    logged = time.monotonic()
                    log.info("fetched %.0f of %.0f MB of %s", download.done / 1e6, download.total / 1e6, download.file)
        heard = time.monotonic()
        downloads.announce(download)


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0][:300]
