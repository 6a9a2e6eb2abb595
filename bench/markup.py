"""Stories as an outlet serves them: a feed, and pages that are mostly menus, scripts and teasers."""

import json
import random
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime
from functools import cache

from bench.articles import Story, words


def items(stories: Mapping[str, Story], day: date) -> str:
    """`stories` are by address."""
    morning = datetime.combine(day, time(1), UTC)
    return "".join(
        f"<item><title>{story.title}</title><link>{url}</link><guid>{url}</guid>"
        f"<pubDate>{format_datetime(morning + timedelta(minutes=nth))}</pubDate>"
        f"<description>{story.paragraphs[0]}</description></item>"
        for nth, (url, story) in enumerate(stories.items())
    )


def old_items(site: str, count: int, day: date) -> list[str]:
    """Newest first, about eight a day, up to four days before `day`. No two sites or items have the same words."""
    dice, listed = random.Random(site), []
    published = datetime.combine(day - timedelta(4), time(), UTC)
    for number in range(count, 0, -1):
        published -= timedelta(seconds=dice.randrange(6 * 3600))
        title, opening = words(dice, 8), " ".join(words(dice, 35)).capitalize()
        listed.append(
            f"<item><title>{' '.join(title).capitalize()}</title>"
            f"<link>{site}/{published:%Y/%m}/{'-'.join(title[:5])}.html</link>"
            f'<guid isPermaLink="false">{site}/?p={number}</guid><pubDate>{format_datetime(published)}</pubDate>'
            f"<description><![CDATA[<p>{opening}.</p>]]></description></item>"
        )
    return listed


def feed(outlet: int, listed: str) -> bytes:
    channel = f"<channel><title>Outlet {outlet}</title>{listed}</channel>"
    return f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0">{channel}</rss>'.encode()


def page(outlet: int, url: str, story: Story) -> bytes:
    head, menu, footer = _furniture(outlet)
    teasers = _links(random.Random(url), 12, 8)
    body = "".join(f'<p class="story__text">{paragraph}</p>' for paragraph in story.paragraphs)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{story.title} | Outlet {outlet}</title>'
        f'<meta property="og:title" content="{story.title}"><link rel="canonical" href="{url}">{head}</head>'
        f'<body><header><nav>{menu}</nav></header><main><article><h1>{story.title}</h1><div class="story">{body}</div>'
        f'</article><aside class="related">{teasers}</aside></main><footer>{footer}</footer></body></html>'
    ).encode()


@cache
def _furniture(outlet: int) -> tuple[str, str, str]:
    dice = random.Random(outlet)
    style = "".join(f".{name}{{margin:{dice.randint(0, 40)}px}}" for name in words(dice, dice.randint(300, 1200)))
    state = json.dumps({name: dice.randbytes(12).hex() for name in words(dice, dice.randint(300, 1500))})
    menus = (_links(dice, dice.randint(*between), 2) for between in ((60, 200), (30, 90)))
    return f"<style>{style}</style><script>window.state={state}</script>", *menus


def _links(dice: random.Random, count: int, length: int) -> str:
    labels = (words(dice, length) for _ in range(count))
    link = '<li class="list__item"><div class="card"><a href="/{}"><span>{}</span></a></div></li>'
    return f"<ul>{''.join(link.format('-'.join(label), ' '.join(label).capitalize()) for label in labels)}</ul>"
