from store.access import act_log
from tests.store.test_migrations import upgraded  # noqa: F401 - a fixture


def test_old_acts_keep_everything_but_review_tokens(upgraded):  # noqa: F811
    old = [
        ("approve", "token 0123456789abcdef", None),
        ("edit", 'token 0123456789abcdef; {"topic":"9"}; A typo', "the draft has no topic '9'"),
        ("reject", "token 0123456789abcde", "the token '0123456789abcde' names no review request"),
        ("revoke", "token 1a2b3c of kim", None),
    ]
    rows = [("acts", {"id": n, "via": "api", "act": a, "detail": d, "refused": r}) for n, (a, d, r) in enumerate(old)]
    with upgraded(*rows) as tx:
        assert [(each.detail, each.refused) for each in reversed(act_log.newest(tx, None, 9))] == [
            ("", None),
            ('{"topic":"9"}; A typo', "the draft has no topic '9'"),
            ("", "the token names no review request"),
            ("token 1a2b3c of kim", None),
        ]
