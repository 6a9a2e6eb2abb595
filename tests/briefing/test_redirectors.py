from base64 import urlsafe_b64encode

import pytest

from briefing.sources.redirectors import google_news_address, held_address, is_sealed

ARTICLE = "https://paper.example/ferry"


def google_news(field):
    return "https://news.example/rss/articles/" + urlsafe_b64encode(b"\x08\x13\x22" + field).decode().rstrip("=")


@pytest.mark.parametrize(
    ("rest", "held"),
    [
        ("/url?sa=t&url=https%3A%2F%2Fpaper.example%2Fferry&ct=ga", ARTICLE),
        ("/l.php?u=https%3A%2F%2Fpaper.example%2Fferry", ARTICLE),
        (f"/?{ARTICLE}", ARTICLE),
        (f"/go/{ARTICLE}", ARTICLE),
        (f"/story?ref={ARTICLE}", None),
        ("/search?q=ferry", None),
        ("/go?url=javascript:go()", None),
    ],
)
def test_the_address_that_a_redirector_holds(rest, held):
    assert held_address(f"https://out.example{rest}") == held


def test_an_old_id_of_google_news_is_its_address_even_if_that_is_long():
    long = ARTICLE.ljust(130, "x")
    assert google_news_address(google_news(b"\x1b" + ARTICLE.encode() + b"\xd2\x01\x00") + "?oc=5") == ARTICLE
    assert google_news_address(google_news(b"\x82\x01" + long.encode() + b"\xd2\x01\x00")) == long


def test_only_a_new_id_is_sealed():
    links = (
        google_news(b"\x0cAU_yqLSealed"),
        google_news(b"\x1b" + ARTICLE.encode()),
        f"{ARTICLE}/articles/CAT-show-opens",
    )
    assert list(map(is_sealed, links)) == [True, False, False]
