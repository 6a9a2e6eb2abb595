"""The policy's `examples`, as people type them."""

import pytest

from briefing.failure import BadInput
from briefing.policy.examples import MAX_EXAMPLES, is_address
from briefing.policy.file import parse_policy

PAGE = "https://gazette.example/news/ferry?id=7"


def examples(lines):
    return parse_policy(
        f"sources: [https://gazette.example/feed]\nexamples:{lines}".encode(), "policy.yaml", {}
    ).examples


@pytest.mark.parametrize(
    ("lines", "entry", "an_address"),
    [
        (f"\n- {PAGE}  # a good one", PAGE, True),
        (f"\r\n- ' {PAGE} '\r\n- {PAGE}", PAGE, True),
        (f"\n- url: {PAGE}", PAGE, True),
        (f"\n- |\n  {PAGE}\n", PAGE, True),
        ("\n- HTTPS://GAZETTE.EXAMPLE/渡輪", "HTTPS://GAZETTE.EXAMPLE/渡輪", True),
        ("\r\n- |\r\n  Fares rise\r\n  They do so in May.\r\n", "Fares rise\nThey do so in May.", False),
        (f"\n- Fares rise, as {PAGE} says", f"Fares rise, as {PAGE} says", False),
        (f"\n- 渡輪票價調漲，見{PAGE}", f"渡輪票價調漲，見{PAGE}", False),
        ("\n- Ferries.example/app goes down", "Ferries.example/app goes down", False),
    ],
)
def test_an_entry_is_an_address_or_text(lines, entry, an_address):
    assert (examples(lines), is_address(entry)) == ((entry,), an_address)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (f" {PAGE}", "examples: should be a list"),
        ("\n- gazette.example/news/ferry", r"examples\[1\]: .* must start with http:// or https://"),
        ("\n- www.gazette.example", "must start with http://"),
        (f"\n- <{PAGE}>", "must start with http://"),
        ("\n- https:/gazette.example/ferry", "must start with http://"),
        ("\n- https：//gazette.example/ferry", "must start with http://"),
        ("\n- file:///notes.txt", "must start with http://"),
        (f"\n- {PAGE}\n  {PAGE}8", "alone in its entry"),
        (f"\n- {PAGE},{PAGE}8", "alone in its entry"),
        ("\n- https://reader:hunter2@gazette.example/ferry", "no password or token"),
        (f"\n- {PAGE}&token=hunter2", "no password or token"),
        ("\n- Ferries: fares rise", "put it in quotes"),
        ("\n- Fares rise\n- 2026", r"examples\[2\]: should be the address of an article, or a few lines of text"),
        ("\n- " + "fare " * 401, "at most 2000 characters"),
        ("".join(f"\n- Fare {n}" for n in range(MAX_EXAMPLES + 1)), "may have at most 100 entries"),
    ],
    ids=lambda given: given[:40],
)
def test_a_mistake_is_named_and_never_taken_for_text(lines, message):
    with pytest.raises(BadInput, match=message) as raised:
        examples(lines)
    assert "hunter2" not in str(raised.value)
