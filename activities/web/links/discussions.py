"""Pages whose words are not a report: a thread or a link blog's post about an article, and readers' comments."""

import re
from collections import defaultdict

from lxml import etree

from activities.web.links.metadata import letters_of
from activities.web.pages import is_home
from activities.web.text import web_link
from briefing.news import Page
from briefing.sources.identity import same_site

# Where forums keep their members. Newspapers keep their writers under `author`, `profile` and the like.
_MEMBER = re.compile(r"(?:^|/)(?:(?:u|users?|members?)/[^/]|~[\w-]+$|(?:user|member(?:list)?\.php)\?)")
_HEADLINE_TAGS = ("h1", "h2", "h3", "a")
_LONGEST_BYLINE = 30
"""Letters beside a name, as in "wrote on Monday at 10:15"."""


def linked_article(page: Page, tree: etree._Element, base: str) -> str | None:
    """The article on another site to which the page's headline is a link."""
    title, headline, length = letters_of(page.title), None, 0
    for element in tree.iterfind("body//*"):
        words = "".join(element.itertext()) if element.tag in _HEADLINE_TAGS else element.text
        # The first of the longest. A later one is a credit, as in "This first appeared as …".
        if words and len(words) > length and len(letters := letters_of(words)) > length and letters in title:
            headline, length = element, len(letters)
    if headline is None or 3 * length < len(title):  # The rest of a title is the name of its site.
        return None
    for link in headline.iter("a"):
        target = web_link(base, link.get("href", "").partition("#")[0])
        is_the_headline = 2 * len(letters_of("".join(link.itertext()))) > length
        if target and is_the_headline and not same_site(target, page.url) and not is_home(target):
            return target
    return None


def drop_comments(tree: etree._Element, url: str) -> bool:
    """Empties the blocks that are alike but for being signed by different members. Returns whether there were any."""
    signers: defaultdict[etree._Element, set[str]] = defaultdict(set)
    for link in tree.iter("a"):
        if member := _member(link, url):
            for block in link.iterancestors():
                signers[block].add(member)
    around_the_headline = {block for heading in tree.iter("h1") for block in heading.iterancestors()}
    alike: defaultdict[tuple[object, ...], list[etree._Element]] = defaultdict(list)
    for block, members in signers.items():
        if len(members) == 1 and block not in around_the_headline:
            alike[block.tag, *block.get("class", "").split()[:1]].append(block)
    comments = [blocks for blocks in alike.values() if len(set().union(*map(signers.__getitem__, blocks))) > 1]
    for blocks in comments:
        for block in blocks:
            block.clear(keep_tail=True)
    return bool(comments)


def _member(link: etree._Element, url: str) -> str | None:
    """Whose signature the link is. One within a sentence only mentions a member."""
    if not _MEMBER.search(href := link.get("href", "")) or (line := link.getparent()) is None:
        return None
    beside = "".join([line.text or "", *(child.tail or "" for child in line)])
    member = web_link(url, href)
    return member if member and same_site(member, url) and len(letters_of(beside)) <= _LONGEST_BYLINE else None
