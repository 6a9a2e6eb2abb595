"""Addresses, identities, ids and fingerprints: one thing has one name, and two things have two."""

import json
from contextlib import suppress
from datetime import date
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from briefing.failure import BadInput
from briefing.ids import Edition, parse_run
from briefing.news import Item
from briefing.policy.file import parse_policy
from briefing.run.state import Candidate
from briefing.sources.identity import canonical_url, host_of, typed_url, url_key
from briefing.sources.window import merge
from kernel import plain
from settle import fingerprint
from store.target_kinds import installed_kinds
from store.values import pack
from tests.support.seeded import damaged, made_of, seeded

KINDS = installed_kinds()
HOSTS = made_of(*"aZ.-_:@[]%!\\é。ß", "www.", "news.example", "xn--", "碼頭", ":80", ":0", "[::1]", "%41", most=4)
TAILS = made_of(*"/?&=#%;. a~é", "%7e", "%2f", "..", "utm_source=x", "b=1", most=6)
ADDRESSES = st.builds("{}://{}/{}".format, st.sampled_from(["http", "HTTPS"]), HOSTS, TAILS)
PARAMETERS = st.dictionaries(st.sampled_from(["id", "page", "q", "cid"]), made_of(*"a1-", "%2F", most=3))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(-1e15, 1e15) | made_of(*'a"\\\0é🚢ﬁ'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(made_of(*"a1é🚢ﬁ", most=2), inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(ADDRESSES)
def test_a_typed_address_is_refused_or_has_a_form_that_stays_the_same(address):
    try:
        url = typed_url(address)
    except BadInput:
        return
    assert (canonical_url(url), host_of(url), url.isascii()) == (url, host_of(address), True)


@seeded
@given(ADDRESSES)
def test_a_source_that_a_policy_admits_has_a_canonical_address(address):
    with suppress(BadInput):
        policy = parse_policy(json.dumps({"sources": [address]}).encode(), "policy.yaml", KINDS)
        assert canonical_url(policy.sources[0].url)


def with_query(start, pairs):
    return f"{start}?{'&'.join(f'{name}={value}' for name, value in pairs)}"


@seeded
@given(PARAMETERS, PARAMETERS, st.data())
def test_two_addresses_are_one_page_only_if_the_parameters_that_select_it_agree(one, other, data):
    key = url_key(with_query("https://news.example/a", one.items()))
    shuffled = data.draw(st.permutations([*one.items(), ("utm_medium", "rss"), ("fbclid", "7")]))
    assert url_key(with_query("HTTPS://me:pw@News.Example:443/a", shuffled)) == key
    assert (url_key(with_query("https://news.example/a", other.items())) == key) == (one == other)


@seeded
@given(st.lists(st.lists(st.sampled_from("abcdefghijklmnop"), min_size=1, max_size=2), max_size=16))
def test_candidates_are_merged_exactly_when_a_chain_of_identities_joins_them(identities):
    groups = [set(keys) for keys in identities]
    while pair := next(((a, b) for a, b in combinations(groups, 2) if a & b), None):
        groups = [each for each in groups if each not in pair] + [pair[0] | pair[1]]
    item = Item(url="https://news.example/", title="", source="", publisher="")
    merged = merge(Candidate(item=item, keys=keys) for keys in identities)
    assert sorted(each.keys for each in merged) == sorted(tuple(sorted(each)) for each in groups)


@seeded
@given(made_of(*"a1-", "-2026-03-02", most=5), st.dates(date(1970, 1, 1), date(2999, 12, 31)), st.integers(1, 999_999))
def test_an_id_names_its_own_edition_and_run_even_if_the_domain_looks_like_a_date(tail, day, number):
    edition = Edition(domain=f"a{tail}", day=day)
    assert (parse_run(edition.id), parse_run(edition.run_id(number))) == ((edition, None), (edition, number))


@seeded
@given(damaged("coast-2026-03-02.1", *"09-./A ٣\n", ""))
def test_a_run_has_one_spelling(text):
    with suppress(BadInput):
        edition, number = parse_run(text)
        assert text == (edition.run_id(number) if number else edition.id)


@seeded
@given(VALUES)
def test_the_store_the_kernel_and_settle_agree_on_a_value_however_it_was_written(value):
    rewritten = json.loads(json.dumps(value, indent=1), object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    text = plain.to_json(value, "value")
    assert plain.parse(text, "value") == value
    assert fingerprint(value) == fingerprint(rewritten) == pack(value).ref == fingerprint(json.loads(text))
