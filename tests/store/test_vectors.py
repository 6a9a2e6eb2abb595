"""Kept vectors, on both databases."""

from concurrent.futures import ThreadPoolExecutor

from store.upkeep import backup, retention
from store.vectors import DAYS_KEPT_UNUSED, VectorStore


def test_the_first_vector_of_a_text_stands_for_its_model_alone(database):
    store = VectorStore(database)
    store.keep("model", {"a": b"first"})
    assert store.keep("model", {"a": b"second", "b": b"\0"}) == {"a": b"first", "b": b"\0"}
    assert (store.find("model", ["a", "c"]), store.find("other", ["a"])) == ({"a": b"first"}, {})


def test_workers_that_embed_the_same_texts_at_once_agree(database, clock):
    store, digests = VectorStore(database), [str(number) for number in range(300)]
    store.keep("model", dict.fromkeys(digests[:100], b"old"))
    clock.advance(days=1)

    def work(number):
        mine = digests if number % 2 else digests[::-1]
        store.find("model", mine)
        return store.keep("model", dict.fromkeys(mine, bytes([number])))

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, range(6))) == [store.find("model", digests)] * 6


def test_a_vector_goes_once_it_has_long_been_unused(database, clock):
    store = VectorStore(database)
    store.keep("model", {"used": b"1", "unused": b"2", "replayed": b"3"})
    clock.advance(days=DAYS_KEPT_UNUSED - 1)
    store.find("model", ["used"])
    assert VectorStore(database, read_only=True).find("model", ["replayed"]) == {"replayed": b"3"}
    clock.advance(days=2)
    store.keep("other", {"new": b"4"})
    assert store.find("model", ["used", "unused", "replayed"]) == {"used": b"1"}


def test_pruning_takes_unused_vectors_though_nothing_is_embedded_any_more(database, clock):
    VectorStore(database).keep("model", {"a": b"1"})
    clock.advance(days=DAYS_KEPT_UNUSED + 1)
    for dry_run, left in ((True, {"a": b"1"}), (False, {})):
        list(retention.prune(database, "coast", 90, dry_run=dry_run))
        assert VectorStore(database, read_only=True).find("model", ["a"]) == left


def test_a_backup_has_the_vectors(database, tmp_path):
    store = VectorStore(database)
    store.keep("model", {"before": b"\0\xff"})
    backup.back_up(database, tmp_path / "backup.db")
    store.keep("model", {"after": b"1"})
    backup.restore(database, tmp_path / "backup.db", "operator", set_aside=None)
    assert store.find("model", ["before", "after"]) == {"before": b"\0\xff"}
