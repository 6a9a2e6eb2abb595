"""Topics' own pages, stories, tags, round-ups, corrections and the sitemap, and how a change reaches them all."""

import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import fastfeedparser
import pytest
from lxml import etree, html

from activities.targets.base import NoAnswer, NotDelivered
from activities.targets.blog.posts import post_of
from activities.targets.site.pages import render
from activities.targets.site.records import Records, encode
from briefing.edition import Mention, Remark, Tag
from tests.activities.targets.desk import Desk
from tests.activities.targets.parcels import DAY, bilingual, parcel, topic, translated, withdrawal

PUBLIC = "https://port.example/harbour/"
FERRIES = Tag(id="ferries", name="Ferries", translations={"zh-TW": "渡輪"})
SAFETY = Tag(id="safety", name="Safety")
MONDAY, TUESDAY, LONG_AGO = DAY - timedelta(4), DAY - timedelta(3), DAY - timedelta(200)
ORDERED = Mention(date=LONG_AGO, topic="ordered")
STORY = f"story-{LONG_AGO}-ordered.html"


def ferry_story(**changes):
    """Three topics of one story, the first of them long ago, and one that has nothing to do with it."""
    built = topic("Ferry is built", "The yard is done.", id="built", follows=ORDERED, story=ORDERED, tags=(FERRIES,))
    sails = topic("Ferry sails", id="sails", follows=Mention(date=MONDAY, topic="built"), story=ORDERED)
    return [
        parcel(topic("Ferry is ordered", "Quillon won it.", id="ordered", tags=(FERRIES,)), day=LONG_AGO, **changes),
        parcel(built, topic("Buoy is moved", "It drifted.", id="buoy", tags=(SAFETY,)), day=MONDAY, **changes),
        parcel(sails, **changes),
    ]


def addresses(desk, name):
    return etree.parse(desk.site / name).xpath("//*[local-name() = 'loc']/text()")


async def test_an_edition_opens_with_its_headlines_and_each_topic_has_a_page(desk):
    await desk.publish(parcel(topic("Ferry sails", id="a"), topic("Buoy", id="b"), intro=Remark(text="Good morning.")))

    opening = desk.page().cssselect(".edition > header + *")[0]
    assert [link.text for link in opening.cssselect("a")] == ["Ferry sails", "Buoy"]
    assert desk.values(".topic h2 a", "href") == ["2026-12-25-a.html", "2026-12-25-b.html"]
    assert desk.texts("h1", "2026-12-25-b.html") == ["Buoy"]
    assert desk.texts("title", "2026-12-25-b.html") == ["Buoy · Harbour Daily"]
    assert desk.texts("blockquote", "2026-12-25-b.html") == desk.texts("blockquote")[1:]


async def test_a_topics_address_outlasts_a_correction_and_says_so_when_the_topic_has_gone(desk):
    await desk.publish(parcel(topic("Ferry sinks", id="a"), topic("Buoy is stolen", id="b")))

    note = Remark(text="It floats.")
    await desk.publish(parcel(topic("Ferry floats", id="c", first_id="a"), version=2, corrections=(note,)))

    assert desk.texts("h1", "2026-12-25-a.html") == ["Ferry floats"]
    assert "It floats." in desk.texts(".correction", "2026-12-25-a.html")[1]
    assert desk.texts("h1", "2026-12-25-b.html") == ["This topic is not on this site."]
    assert desk.values("[name=robots]", "content", "2026-12-25-b.html") == ["noindex"]
    assert desk.holding("sinks", "stolen") == []


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
async def test_a_story_has_its_topics_in_order_whichever_arrives_first(desk, order):
    for number in order:
        await desk.publish(ferry_story()[number])
        assert desk.dead_links() == set()

    assert desk.texts(".topic h2", STORY) == ["Ferry is ordered", "Ferry is built", "Ferry sails"]
    assert desk.texts(".thread a") == ["Earlier coverage: 21 December 2026", "The whole story"]
    assert desk.values(".thread a", "href") == [f"{MONDAY}-built.html", STORY]
    for first in (f"{LONG_AGO}.html", f"{LONG_AGO}-ordered.html"):
        assert desk.values(".thread a", "href", first) == [STORY]


async def test_a_story_takes_in_a_topic_from_before_topics_named_their_story(desk):
    first, _, last = ferry_story()

    await desk.publish(first, parcel(topic("Ferry is built", id="built"), day=MONDAY), last)

    assert desk.texts(".topic h2", STORY) == ["Ferry is ordered", "Ferry is built", "Ferry sails"]


async def test_a_withdrawal_of_a_storys_first_topic_reaches_every_page_and_keeps_the_address(desk):
    await desk.publish(*ferry_story(site_url=PUBLIC))
    assert {STORY, "tag-ferries.html", "tag-ferries.xml", "2026-W24.html"} < set(desk.holding("Quillon", "is ordered"))

    await desk.publish(withdrawal(day=LONG_AGO, site_url=PUBLIC))

    assert desk.holding("Quillon", "is ordered") == []
    assert desk.texts(".topic h2", STORY) == ["Ferry is built", "Ferry sails"]
    assert addresses(desk, "2026-06-sitemap.xml") == [
        PUBLIC + name for name in ("2026-06.html", "corrections.html", "")
    ]


@pytest.mark.parametrize("site_url", [PUBLIC, None])
async def test_a_follow_up_that_goes_out_after_a_withdrawal_has_no_withdrawn_words_and_no_dead_link(desk, site_url):
    first, follow_up, *_ = ferry_story(site_url=site_url)

    await desk.publish(first, withdrawal(day=LONG_AGO, site_url=site_url), follow_up)
    post = post_of(follow_up, desk.templates, None)

    assert (desk.holding("Quillon", "is ordered"), desk.dead_links()) == ([], set())
    assert "is ordered" not in repr(post)
    (link,) = desk.values(".thread a:first-child", "href", f"{MONDAY}.html")
    assert html.fromstring(post.html).xpath("//a[starts-with(., 'Earlier')]/@href") == ([link] if site_url else [])
    assert desk.texts(".correction strong", link.removeprefix(PUBLIC)) == ["Withdrawn"]


async def test_a_tag_has_a_page_and_a_feed_with_only_its_topics(desk):
    await desk.publish(*ferry_story(site_url=PUBLIC))

    assert desk.texts("#archive .tags a") == ["Ferries", "Safety"]
    assert desk.values("[rel=tag]", "href", f"{MONDAY}-buoy.html") == [f"{PUBLIC}tag-safety.html"]
    assert desk.texts(".headlines a", "tag-ferries.html") == ["Ferry is built", "Ferry is ordered"]
    feed = fastfeedparser.parse(desk.files()["tag-ferries.xml"])
    assert feed.feed.title == "Harbour Daily · Ferries"
    assert [entry.description for entry in feed.entries] == ["Ferry is built", "Ferry is ordered"]
    assert "Buoy" not in desk.text("tag-ferries.xml")
    assert not {it.id for it in feed.entries} & {it.id for it in fastfeedparser.parse(desk.files()["feed.xml"]).entries}


async def test_a_tag_that_a_correction_takes_away_lists_the_topic_no_more(desk):
    await desk.publish(parcel(topic("Ferry sinks", id="a", tags=(SAFETY,))))
    (before,) = fastfeedparser.parse(desk.files()["tag-safety.xml"]).entries
    desk.override("feed-entry.html", "{{ edition.topics[0].title }}")

    await desk.publish(parcel(topic("Ferry sinks", id="a"), version=2))

    assert [name for name in desk.holding("sinks") if "tag" in name] == []
    assert desk.texts(".tags a") == []
    assert [entry.id for entry in fastfeedparser.parse(desk.files()["tag-safety.xml"]).entries] == [before.id]


async def test_a_tag_has_its_name_in_each_language_and_any_id_makes_a_safe_file(desk):
    odd = Tag(id="../港口 <b>", name="<b>Ports</b>")
    await desk.publish(bilingual(translated(tags=(FERRIES, odd))))

    assert desk.texts("[rel=tag]", "index.zh-tw.html") == ["渡輪", "<b>Ports</b>"]
    assert desk.texts("h1, .headlines a", "tag-ferries.zh-tw.html") == ["渡輪", "渡輪啟航"]
    assert desk.texts("h1", desk.values("[rel=tag]", "href")[1]) == ["<b>Ports</b>"]
    assert desk.dead_links() == set()


async def test_a_long_list_shows_its_latest_editions_and_links_to_every_month(desk):
    days = [DAY - timedelta(10 * number) for number in range(22)]
    await desk.publish(*(parcel(topic(str(day), tags=(SAFETY,)), day=day, version=2) for day in days))

    for name in ("tag-safety.html", "corrections.html"):
        assert desk.texts(".headlines a", name) == list(map(str, days[:20]))
        in_months = [desk.texts(".headlines a", month) for month in desk.values(".months a", "href", name)]
        assert sorted(title for titles in in_months for title in titles) == sorted(map(str, days))


async def test_a_round_up_has_each_headline_and_opening_of_its_week_and_nothing_else(desk):
    await desk.publish(*ferry_story(), parcel(topic("Tide tables"), day=MONDAY - timedelta(1)))

    assert desk.texts("h1", "2026-W52.html") == ["The week of 21 December 2026"]
    assert desk.texts(".brief h2", "2026-W52.html") == ["Ferry is built", "Buoy is moved", "Ferry sails"]
    assert desk.texts(".brief blockquote", "2026-W52.html")[:2] == ["The yard is done.", "It drifted."]
    assert desk.values(".weeks a", "href", "2026-12.html") == ["2026-W52.html", "2026-W51.html"]


async def test_a_week_can_belong_to_two_years(desk):
    await desk.publish(*(parcel(topic(str(day)), day=day) for day in (date(2026, 12, 31), date(2027, 1, 1))))

    assert desk.texts("h1, .brief h2", "2026-W53.html") == ["The week of 28 December 2026", "2026-12-31", "2027-01-01"]


async def test_the_page_of_corrections_has_each_correction_and_withdrawal(desk):
    await desk.publish(*ferry_story())
    assert desk.texts("main p", "corrections.html") == ["No edition has been corrected or withdrawn."]

    await desk.publish(parcel(version=2, corrections=(Remark(text="It was Thursday."),)), withdrawal(day=MONDAY))

    assert desk.texts(".correction", "corrections.html") == [
        "Corrected This is version 2 of this edition, issued on 25 December 2026 at 10:30 UTC.",
        "The editor’s correction It was Thursday.",
        "Withdrawn This edition was withdrawn on 21 December 2026 at 10:30 UTC.",
    ]


async def test_a_site_that_gets_a_public_address_gets_a_sitemap_of_its_whole_archive(desk):
    await desk.publish(*ferry_story())
    assert [name for name in desk.files() if "sitemap" in name] == []

    await desk.publish(bilingual(day=DAY + timedelta(1), site_url=PUBLIC))

    parts = [address.removeprefix(PUBLIC) for address in addresses(desk, "sitemap.xml")]
    listed = {address.removeprefix(PUBLIC) or "index.html" for part in parts for address in addresses(desk, part)}
    assert parts == ["2026-06-sitemap.xml", "2026-12-sitemap.xml"]
    pages = {name for name in desk.files() if name.endswith(".html") and "-tag-" not in name}
    assert listed == pages - {"search.html", "search.zh-tw.html"}

    await desk.publish(parcel(day=DAY + timedelta(2)))
    assert [name for name in desk.files() if "sitemap" in name] == []


async def test_readers_are_offered_the_latest_place_to_subscribe(desk):
    await desk.publish(parcel(day=MONDAY), parcel(subscribe_url="https://letters.example/harbour?a=1&b=2"))

    for name in ("index.html", f"{MONDAY}.html"):
        assert desk.values(".subscribe", "href", name) == ["https://letters.example/harbour?a=1&b=2"]


async def test_a_site_from_the_first_release_gains_the_archive_and_keeps_the_editors_files(desk):
    released = next((Path(__file__).parents[3] / "released/0.1.0/site").iterdir())
    shutil.copytree(released, desk.site)
    own = {
        "search.html": b"ours",
        "sitemap.xml": b"ours",
        "tag-safety.html": b"ours",
        "2026-01-01-photos.html": b"ours",
    }
    for name, content in own.items():
        (desk.site / name).write_bytes(content)
    before = await desk.target.holdings()
    day = before[-1].briefing.date + timedelta(1)

    await desk.publish(*(parcel(topic(tags=(SAFETY,)), day=day, version=it, site_url=PUBLIC) for it in (1, 2)))

    assert own.items() <= desk.files().items()
    assert (await desk.target.holdings())[:-1] == before
    earlier = [(each.briefing.date, topic) for each in before for topic in each.briefing.topics]
    assert earlier
    assert [desk.texts("h1", f"{day}-{it.id}.html") for day, it in earlier] == [[it.title] for _, it in earlier]


async def test_a_layout_that_knows_only_the_older_pages_holds_up_no_send(desk):
    desk.override(
        "layout.html", "{{ (month if month is defined else edition).date.year }}{% block content %}{% endblock %}"
    )

    await desk.publish(*ferry_story())

    assert desk.text("index.html").startswith("2026")
    assert desk.texts(".topic h2", STORY)[0] == "Ferry is ordered"

    desk.override("archive/story.html", "{{ stroy }}")
    assert "story.html" in (await desk.target.send(ferry_story()[-1])).detail


@pytest.mark.parametrize("left", [None, "{", '{"pages": {"2026-12-21": ["../../up.html"]}}'])
async def test_a_lost_catalogue_hides_no_page_from_a_withdrawal(desk, left):
    await desk.publish(*ferry_story(other_languages=("zh-TW",)))
    (desk.site / ".catalogue.json").unlink()
    if left:
        (desk.site / ".catalogue.json").write_text(left)

    await desk.publish(withdrawal(day=MONDAY, other_languages=("zh-TW",)))

    assert desk.holding("Buoy is", "drifted", "is built") == []
    assert desk.dead_links() == set()


async def test_a_withdrawal_after_a_correction_that_stopped_at_any_file_leaves_no_text(tmp_path, monkeypatch):
    replace, steps_left = Path.replace, [-1]

    def failing(path, target):
        steps_left[0] -= 1
        if steps_left[0] == 0:
            raise OSError("the disk is gone")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    start = Desk(tmp_path / "start")
    await start.publish(*ferry_story())
    correction = parcel(topic("Trawler", id="new", tags=(SAFETY,), follows=ORDERED, story=ORDERED), version=2)
    for steps in range(2, 22, 3):
        shutil.copytree(start.root, (desk := Desk(tmp_path / str(steps))).root)
        steps_left[0] = steps
        assert isinstance(await desk.target.send(correction), NoAnswer)

        await desk.publish(withdrawal(version=3))

        assert desk.holding("Trawler", "Ferry sails") == []


@pytest.mark.parametrize("seed", range(3))
async def test_after_any_sends_a_site_has_just_the_text_of_its_latest_versions(desk, seed):
    dice, versions, said = random.Random(seed), {}, {}
    days = [LONG_AGO, LONG_AGO + timedelta(1), MONDAY, TUESDAY, DAY]
    for step in range(14):
        day, word = dice.choice(days), f"qx{step}qx"
        version = versions[day] = versions.get(day, 0) + 1
        said[word] = day, version
        first, last = (Mention(date=dice.choice(days), topic=dice.choice("ab")) for _ in range(2))
        links = {"follows": last, "story": first} if dice.random() < 0.6 else {}
        new = topic(word, word, id=dice.choice("ab"), tags=tuple(dice.sample([FERRIES, SAFETY], step % 3)), **links)
        changes = {"day": day, "version": version, "other_languages": dice.choice([(), ("zh-TW",)])}
        if dice.random() < 0.3:
            said[word] = day, None
            await desk.publish(withdrawal(**changes))
        else:
            await desk.publish(parcel(new, **changes))

        assert desk.holding(*(word for word, (day, version) in said.items() if version != versions[day])) == []
        assert desk.dead_links() == set()


def test_a_send_reads_and_draws_no_more_of_an_old_site_than_of_a_young_one(tmp_path):
    def work(count):
        def edition(day):
            return parcel(topic(tags=(SAFETY,)), day=day, version=2, site_url=PUBLIC)

        days = [DAY - timedelta(ago) for ago in range(1, count)]
        files, read = {f"{day}.json": encode(edition(day)) for day in days}, set()
        files |= render(Records(tmp_path, files, files.__getitem__), days, tmp_path)
        records = Records(tmp_path, files, lambda name: read.add(name) or files[name])
        records.admit(edition(DAY))
        return set(render(records, [DAY], tmp_path)), read

    assert work(100) == work(250)


async def test_another_dates_damaged_record_holds_up_no_withdrawal(desk):
    await desk.publish(*ferry_story())
    (desk.site / f"{LONG_AGO}.json").write_text("{")

    await desk.publish(withdrawal(day=MONDAY))

    assert desk.holding("is built", "drifted") == []
    assert isinstance(await desk.target.send(withdrawal(day=LONG_AGO)), NotDelivered)


async def test_files_that_the_editor_adds_later_are_kept_and_minified_pages_are_not(desk):
    await desk.publish(parcel(topic("Trawler", id="a")))
    own = {"sitemap.xml": b"ours", "search.html": b"ours", "tag-safety.html": b"ours"}
    for name, content in (own | {"2026-12-25-a.html": b"<h1>Trawler", "2026-W52.html": b"Trawler"}).items():
        (desk.site / name).write_bytes(content)

    await desk.publish(parcel(topic(tags=(SAFETY,)), version=2), withdrawal(version=3))

    assert own.items() <= desk.files().items()
    assert desk.holding("Trawler") == []


async def test_a_page_that_only_a_lost_catalogue_knew_is_not_forgotten(desk):
    await desk.publish(parcel(topic(id="a"), topic(id="b")))
    await desk.publish(parcel(topic(id="a"), version=2, corrections=(Remark(text="Quillon denies it."),)))
    (desk.site / ".catalogue.json").unlink()
    for page in desk.site.glob("*.html"):
        page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))

    await desk.publish(parcel(day=DAY + timedelta(90)), withdrawal(version=3))

    assert desk.holding("Quillon") == []


async def test_a_long_archive_takes_a_new_address_two_months_at_a_time(desk):
    days = [DAY - timedelta(31 * number) for number in range(4)]
    await desk.publish(*(parcel(day=day, site_url="https://old.example/") for day in days))

    await desk.publish(parcel(version=2, site_url=PUBLIC))
    assert len(addresses(desk, "sitemap.xml")) == 2
    await desk.publish(parcel(version=2, site_url=PUBLIC))

    assert len(addresses(desk, "sitemap.xml")) == 4
    assert desk.holding("old.example") == [name for name in desk.files() if name in [f"{day}.json" for day in days[1:]]]
