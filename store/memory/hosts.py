"""Which sites a domain keeps quoting, though none of its sources is theirs."""

from collections import defaultdict
from datetime import date, timedelta

from briefing.editorial.subject.filters import Filter
from briefing.ids import Edition
from briefing.policy import Policy
from briefing.record import Record
from briefing.sources.identity import host_of, same_site
from store import memory
from store.database import Transaction
from store.memory.sources import recall_source

EDITIONS_FOR_A_SUGGESTION = 3
MOST_SUGGESTIONS = 10


class Suggestion(Record):
    host: str
    editions: int
    """How many published editions have quoted it."""
    article: str
    """The address that was quoted last."""
    feed: str | None = None


def suggestions(tx: Transaction, domain: str, policy: Policy) -> list[Suggestion]:
    """The most quoted first. No feed has been looked for yet."""
    days: defaultdict[str, set[date]] = defaultdict(set)
    newest = {}
    # What an edition still to come would remember.
    for day, topic, _ in memory.published_topics(tx, Edition(domain=domain, day=tx.now.date() + timedelta(2))):
        for url in topic.quoted_urls:
            days[host_of(url)].add(day)
            newest[host_of(url)] = url
    barred = Filter(policy.exclude)
    often = [
        Suggestion(host=host, editions=len(days[host]), article=url)
        for host, url in newest.items()
        if len(days[host]) >= EDITIONS_FOR_A_SUGGESTION and not barred.for_address(url)
    ]
    for source in policy.every_source:
        if not often:
            break
        # A publisher's feed is often on another host than its articles.
        _, copy = recall_source(tx, domain, source.name)
        served = {host_of(item.url) for item in (copy.listing.items if copy else ()) if not item.secondhand}
        often = [each for each in often if each.host not in served and not same_site(each.article, source.url)]
    return sorted(often, key=lambda each: (-each.editions, each.host))[:MOST_SUGGESTIONS]
