from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activities.sources.dates import MOST_FREE_FORM, DateReader, parse_date

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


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
        ("03/02/2026 09:00", "America/Sao_Paulo", "2026-02-03 12:00"),
        ("26/03/02 09:00", "Asia/Taipei", "2026-03-02 01:00"),
        ("Do, 15 Okt 2026 09:30:00 +0200", "UTC", "2026-10-15 07:30"),
        ("2 марта 2026 г., 14:30", "Europe/Moscow", "2026-03-02 11:30"),
        ("Publié le 2 février 2026", "UTC", "2026-02-02 00:00"),
        ("Mon, 02 Mar 2026 09:00:00 AEDT", "UTC", "2026-03-01 22:00"),
        ("Mon, 02 Mar 2026 09:00:00 PST", "Asia/Manila", "2026-03-02 01:00"),
        ("115-03-02 09:00", "Asia/Taipei", "2026-03-02 01:00"),
        ("中華民國108年10月15日", "UTC", "2019-10-15 00:00"),
        ("令和元年10月15日", "UTC", "2019-10-15 00:00"),
        ("15 ต.ค. 2562", "UTC", "2019-10-15 00:00"),
        ("20191015093000", "UTC", "2019-10-15 09:30"),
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


def read(*texts, zone="UTC", language=""):
    reader = DateReader(texts, ZoneInfo(zone), language, NOW)
    time = reader.first(texts[:1])
    return time and f"{time:%Y-%m-%d}", " ".join(reader.warnings())


@pytest.mark.parametrize(
    ("others", "known", "day"),
    [
        (["27/02/2026"], {"zone": "America/New_York", "language": "en-US"}, "2026-02-03"),
        (["02/27/2026"], {"zone": "Europe/London"}, "2026-03-02"),
        ([], {"language": "pt-BR"}, "2026-02-03"),
        ([], {"language": "en-us"}, "2026-03-02"),
        ([], {"language": "en-US", "zone": "America/Sao_Paulo"}, "2026-02-03"),
        ([], {"language": "en", "zone": "Europe/London"}, "2026-02-03"),
        (["12/01/2026"], {}, "2026-02-03"),  # December has not come yet.
    ],
)
def test_the_order_of_day_and_month_comes_from_what_is_known(others, known, day):
    assert read("03/02/2026 12:00", *others, **known) == (day, "")


@pytest.mark.parametrize("known", [{}, {"language": "en"}, {"language": "pt-BR", "zone": "America/New_York"}])
def test_an_order_that_nothing_settles_is_not_guessed(known):
    day, warning = read("03/02/2026", **known)
    assert (day, "may have the day or the month first" in warning) == (None, True)


@pytest.mark.parametrize(
    ("text", "day"),
    [("Xx, 15 Qqq 2019 09:30 +0200", "2019-12-31"), ("03/02/2019", "2019-03-02"), ("15 Qqq 2026", None)],
)
def test_a_date_that_cannot_be_read_is_reported_and_is_not_todays_if_it_is_plainly_old(text, day):
    found, warning = read(text)
    assert (found, text in warning) == (day, True)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("13 hours ago", "2026-03-09"),
        ("vor 3 Tagen", "2026-03-07"),
        ("昨天", "2026-03-09"),
        ("28 December", "2025-12-28"),
    ],
)
def test_a_relative_date_counts_from_the_time_of_the_read(text, day):
    assert read(text, language="zh-TW") == (day, "")


def test_standard_forms_are_read_however_many_there_are():
    texts = [f"Mon, 02 Mar 2026 09:{n // 60:02}:{n % 60:02} EST" for n in range(MOST_FREE_FORM + 1)]
    reader = DateReader(texts, UTC)
    assert all(reader.first([text]) for text in texts)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from([*"0129:-+/., TZ年²", "2026", "9999", "Mar", "CST", "GMT", "PM", "1e9", "nan", "inf"])))
@pytest.mark.thorough
def test_no_text_makes_it_raise(pieces):
    time = parse_date("".join(pieces), ZoneInfo("Asia/Taipei"))
    assert time is None or time.tzname() == "UTC"
