"""Reads a whole archive, from a file or from each page of a feed, into posts that are ready to be stored."""

import asyncio
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from activities.archive.documents import MAX_FILE_BYTES, ArchivePage, read_document
from activities.archive.stories import split_each
from activities.sources.base import with_parameters
from activities.sources.discovery import feeds_on
from activities.sources.listings import get_page, getter
from activities.web.client import Web
from activities.web.pool import Pool
from activities.web.response import Gone, Response, refused
from briefing.failure import StepError
from briefing.phrases import Phrase, count
from briefing.policy import Policy
from briefing.policy.passwords import without_passwords
from briefing.policy.sources import Source
from store import values
from store.database import in_batches
from store.memory.archive import Arrival

MOST_POSTS = 2_000
MOST_PAGES = 100
SECONDS_FOR_A_FILE = 120
_POSTS_AT_ONCE = 25


@dataclass(frozen=True)
class ImportedArchive:
    arrivals: list[Arrival]
    skipped: dict[str, int]
    warnings: list[str]
    failure: str | None
    """Why some of a feed's older pages are missing, though another try may get them."""


async def read_archive(name: str, policy: Policy) -> ImportedArchive:
    """`name` is a file's, or a web address as it was typed. Raises StepError if nothing of it can be read."""
    async with Web() as web, Pool() as pool:
        if "://" in name:
            document, failure = await _Feed(web, pool, policy, name).read()
        else:
            saved = await asyncio.to_thread(_from_file, Path(name))
            document, failure = await pool.run(read_document, saved, policy.zone, seconds=SECONDS_FOR_A_FILE), None
        posts = sorted(document.posts, key=lambda each: -each.published.timestamp() if each.published else 0)
        batches = in_batches(posts[:MOST_POSTS], _POSTS_AT_ONCE)
        split = await asyncio.gather(*(pool.run(split_each, batch, policy.zone) for batch in batches))
    usable = [each for batch in split for each in batch if each]
    document.skipped[Phrase("older than the newest {most:,}", MOST_POSTS)] = len(posts[MOST_POSTS:])
    document.skipped[Phrase("without text")] = len(posts[:MOST_POSTS]) - len(usable)
    arrivals = [Arrival(post, [(story, values.pack(known)) for story, known in stories]) for post, stories in usable]
    return ImportedArchive(arrivals, dict(+document.skipped), list(dict.fromkeys(document.warnings)), failure)


def _from_file(path: Path) -> Response:
    with path.open("rb") as file:
        body = file.read(MAX_FILE_BYTES + 1)
    if len(body) > MAX_FILE_BYTES:
        advice = Phrase("it is larger than {most} MiB: export fewer posts, or give the feed", MAX_FILE_BYTES // 2**20)
        raise refused(advice)
    if not body.strip():
        raise refused(Phrase("the file is empty"))
    return Response("", "", body, datetime.now(UTC))


class _Feed:
    def __init__(self, web: Web, pool: Pool, policy: Policy, address: str) -> None:
        self._pool, self._policy = pool, policy
        public = without_passwords(address)
        # One of the policy's own sources is read with its headers and its password.
        self._source = next((each for each in policy.every_source if each.name == public), Source(url=public))
        written = {**policy.written, **({public: address} if public != address else {})}
        self._get = getter(web.get, allow_private=policy.allow_private_hosts, written=written)

    async def read(self) -> tuple[ArchivePage, str | None]:
        """All its pages as one, and why it stopped if that may pass."""
        first, page = await self._first_page()
        whole, is_linked = replace(page, posts=list(page.posts)), page.next_page is not None
        for number in range(2, MOST_PAGES + 2):
            # WordPress has older pages, and does not say so. Any other server refuses, or gives the first again.
            url = page.next_page if is_linked else with_parameters(first, paged=number)
            if not url:
                break
            if number > MOST_PAGES or len(whole.posts) >= MOST_POSTS:
                whole.warnings.append(Phrase("only its first {pages} were read", count(number - 1, "page")))
                break
            try:
                page = await self._parsed(await self._fetched(url))
            except StepError as error:
                is_the_end = not is_linked and not error.failure.may_pass and (number == 2 or isinstance(error, Gone))
                if is_the_end:
                    break
                return whole, without_passwords(Phrase("its page {number} could not be read: {error}", number, error))
            seen = {(each.url, each.title) for each in whole.posts}
            if not (fresh := [each for each in page.posts if (each.url, each.title) not in seen]):
                break
            whole.posts += fresh
            whole.warnings += page.warnings
        return whole, None

    async def _first_page(self) -> tuple[str, ArchivePage]:
        """With its address. A site's own address stands for the feed that it names."""
        reply = await self._fetched(self._source.url)
        try:
            return self._source.url, await self._parsed(reply)
        except StepError:
            named, _ = await self._pool.run(feeds_on, reply)
            if not named:
                raise
        return named[0], await self._parsed(await self._fetched(named[0]))

    async def _parsed(self, reply: Response) -> ArchivePage:
        return await self._pool.run(read_document, reply, self._policy.zone)

    async def _fetched(self, url: str, attempt: int = 1) -> Response:
        try:
            return await get_page(self._get, self._source, url)
        except StepError as error:
            if (seconds := self._policy.retry.budget.pause_after(error, attempt, random.random())) is None:
                raise
        await asyncio.sleep(seconds)
        return await self._fetched(url, attempt + 1)
