"""One of a policy's examples, as the gate takes it."""

from activities.web.articles import read_text
from activities.web.pool import Pool
from activities.web.response import refused
from briefing.editorial.subject.lessons import EXAMPLE_CHARACTERS
from briefing.editorial.text import is_full_article
from briefing.news import Example, Page
from briefing.phrases import Phrase

_LONGEST_HEADLINE = 200


async def example_on(page: Page, pool: Pool) -> Example:
    found = await pool.run(read_text, page, "")
    if found.wall:
        raise refused(Phrase("the page is {wall}", found.wall))
    if not is_full_article(found.text):
        raise refused(Phrase("the page has too little text"))
    return Example(title=page.title, text=found.text[:EXAMPLE_CHARACTERS])


def typed_example(lines: str) -> Example:
    first, _, rest = lines.partition("\n")
    return Example(title=first, text=rest) if len(first) <= _LONGEST_HEADLINE else Example(title="", text=lines)
