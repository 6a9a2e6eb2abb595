"""Feed readers tell entries apart by their ids, across all the feeds that they follow."""

import json
import re
from datetime import timedelta
from pathlib import Path

from briefing.edition import Parcel
from store import values
from tests.activities.targets.desk import Desk
from tests.activities.targets.parcels import DAY, parcel

RELEASED = Path(__file__).parents[3] / "released/0.1.0/site/coast"


def of_site(site_id, **changes):
    return parcel(**changes).model_copy(update={"site_id": site_id})


def ids(desk):
    return {*re.findall("urn:uuid:[0-9a-f-]+", desk.text("feed.xml") + desk.text("feed.json"))}


async def test_two_sites_of_one_name_share_no_id(tmp_path):
    one, other = Desk(tmp_path / "one"), Desk(tmp_path / "other")
    await one.publish(of_site("a"))
    await other.publish(of_site("b"))

    assert (len(ids(one)), len(ids(one) | ids(other))) == (2, 4)


async def test_a_site_keeps_its_ids_when_another_database_takes_it_over(desk):
    await desk.publish(of_site(None))
    before = ids(desk)
    await desk.publish(of_site("b", version=2), of_site("b", day=DAY + timedelta(1)))

    assert before < ids(desk)


async def test_a_released_record_keeps_its_digest_and_its_ids(desk):
    (record,) = RELEASED.glob("2*.json")
    old = Parcel.model_validate_json(record.read_bytes())
    await desk.publish(old)

    assert values.pack(old.briefing).ref == old.digest
    assert json.loads(desk.text(record.name)) == json.loads(record.read_bytes())
    assert ids(desk) == {*re.findall("urn:uuid:[0-9a-f-]+", (RELEASED / "feed.xml").read_text())}
