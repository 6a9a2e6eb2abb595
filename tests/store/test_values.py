import zlib

import pytest

from settle import fingerprint
from store import tables, values


def test_a_value_is_kept_once_under_the_hash_of_its_canonical_form(database):
    text = "NUL \x00, 潮汐 and 🌊"
    packed = [values.pack({"a": text, "b": "1"}), values.pack({"b": "1", "a": text})]
    with database.writing() as tx:
        values.save(tx, packed)
        assert tx.db.execute(tables.values.select()).one().ref == fingerprint({"a": text, "b": "1"})
        assert values.load(tx, packed[0].ref, dict[str, str]) == {"a": text, "b": "1"}


@pytest.mark.parametrize(("body", "fault"), [(zlib.compress(b'"unapproved"'), "does not match"), (b"?", "damaged")])
def test_a_value_that_was_altered_is_never_returned(database, body, fault):
    packed = values.pack("approved")
    with database.writing() as tx:
        values.save(tx, [packed])
        tx.db.execute(tables.values.update().values(body=body))
        with pytest.raises(values.DamagedValue, match=fault):
            values.load(tx, packed.ref, str)
