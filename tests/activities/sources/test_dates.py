from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activities.sources.dates import parse_date


@pytest.mark.parametrize(
    ("text", "zone", "utc"),
    [
        ("Mon, 02 Mar 2026 09:00:00 GMT", "Asia/Taipei", "2026-03-02 09:00"),
        ("Mon, 02 Mar 2026 09:00:00 -0000", "Asia/Taipei", "2026-03-02 09:00"),
        ("Mon, 02 Mar 26 09:00 EST", "Asia/Taipei", "2026-03-02 14:00"),
        ("2026-03-02T09:00:00.123456789+05:30", "UTC", "2026-03-02 03:30"),
        ("2026-03-02t09:00:00z", "Asia/Taipei", "2026-03-02 09:00"),
        ("2026-03-02 09:00:00", "Asia/Taipei", "2026-03-02 01:00"),
        ("2026-07-02 09:00:00", "Europe/Berlin", "2026-07-02 07:00"),
        ("2026-03-02", "UTC", "2026-03-02 00:00"),
        ("Mon, 02 Mar 2026 09:00:00 CST", "UTC", "2026-03-02 15:00"),
        ("Mon, 02 Mar 2026 09:00:00 CST", "Asia/Taipei", "2026-03-02 01:00"),
        ("Mon, 02 Mar 2026 09:00:00 CST", "Asia/Hong_Kong", "2026-03-02 01:00"),
        ("Mon, 02 Mar 2026 09:00:00 WIB", "Asia/Jakarta", "2026-03-02 02:00"),
        ("Mon, 02 Mar 2026 09:00:00 GMT+8", "UTC", "2026-03-02 01:00"),
        ("Mon Mar 02 2026 09:00:00 GMT+0800 (Taipei Standard Time)", "UTC", "2026-03-02 01:00"),
        ("mar, 03 nov 2026 09:00:00 +0100", "UTC", "2026-11-03 08:00"),
        ("2026年3月2日 星期一 下午3:30", "Asia/Taipei", "2026-03-02 07:30"),
        ("2026年3月2日9時05分", "Asia/Taipei", "2026-03-02 01:05"),
        ("02/03/2026 09:00", "Europe/London", "2026-03-02 09:00"),
        ("02/03/2026 09:00", "America/New_York", "2026-02-03 14:00"),
        ("02.03.2026 09:00", "UTC", "2026-03-02 09:00"),
        ("1772442000", "Asia/Taipei", "2026-03-02 09:00"),
    ],
)
def test_a_date_is_read_as_its_publisher_meant_it(text, zone, utc):
    assert f"{parse_date(text, ZoneInfo(zone)):%Y-%m-%d %H:%M %Z}" == f"{utc} UTC"


@pytest.mark.parametrize(
    "text",
    ["", "yesterday", "09:00", "March 2026", "2 March", "2026-02-30", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"],
)
def test_no_date_is_made_up_from_part_of_one_or_a_placeholder(text):
    assert parse_date(text) is None


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"0129:-+/., TZ年²", "2026", "9999", "Mar", "CST", "GMT", "PM", "1e9", "nan", "inf"])))
def test_no_text_makes_it_raise(pieces):
    time = parse_date("".join(pieces), ZoneInfo("Asia/Taipei"))
    assert time is None or time.tzname() == "UTC"
