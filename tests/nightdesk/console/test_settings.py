"""Setting up and tuning a domain, in the console and through the API."""

import json
from urllib.parse import quote

import pytest
from ruamel.yaml import YAML

from briefing.ids import schedule_id
from briefing.run.status import RunStatus
from nightdesk.demo.outlets import Story
from nightdesk.setup.scaffold import id_for
from tests.nightdesk.console.visitors import tree, words
from tests.support.server import Reply, Server
from tests.workflows.newsroom import on_sqlite, told

PAGE = "/domains/coast/settings"
SUBJECT, TIMES, ADD, RULES = (
    f"{PAGE}/subject#subject",
    f"{PAGE}/times#times",
    f"{PAGE}/sources#add",
    "/domains/coast/rules#rules",
)


@pytest.fixture
async def admin(door):
    return await door.signed_in(await door.add("chief", "admin"))


@pytest.fixture
async def program(door):
    return await door.program(await door.add("robot", "admin"))


async def change(program, what="settings", **fields):
    state = (await program.get("domains/coast/settings")).json()["state"]
    return await program.post(f"domains/coast/{what}", params={"seen": state}, json=fields)


async def on_source(admin, url, **fields):
    form = next(each for each in tree(await admin.get(PAGE)).forms if dict(each.form_values()).get("source") == url)
    return await admin.post(form.action, data=dict(form.form_values()) | fields)


@pytest.mark.parametrize(
    ("name", "domain"),
    [
        ("Côte d’Azur: Énergie!", "cote-dazur-energie"),
        ("海岸簡報", "news-2"),
        ("ＡＩ 權利", "ai"),
        ("2026 選舉", "news-2026"),
        ("../Vote 2026-03-02", "news-vote20260302"),
    ],
)
def test_an_id_is_made_from_any_name(name, domain):
    assert id_for(name, taken={"news"}) == domain


@on_sqlite
@pytest.mark.parametrize(("language", "zone"), [("zh-TW,zh;q=0.9", "Asia/Taipei"), ("en-US", "UTC"), ("", "UTC")])
async def test_the_zone_of_the_browser_s_country_is_offered_if_it_has_only_one(admin, language, zone):
    assert (
        tree(await admin.get("/new-domain", headers={"Accept-Language": language})).forms[0].fields["timezone"] == zone
    )


async def test_a_second_tap_sets_up_no_second_domain(admin, workspace):
    form = await admin.get("/new-domain")
    fields = {"name": "海岸簡報", "timezone": "Asia/Taipei", "feeds": "https://news.invalid/feed"}
    await (await admin.submit("/stops", "/stops/all/pause")).aclose()  # So that nothing is fetched.

    pages = [await admin.submit(form, "/domains", **fields) for _ in range(2)]

    assert [page.url.path for page in pages] == ["/domains/news/settings"] * 2
    assert workspace.domain_folders() == ["coast", "news"]
    policy = workspace.read_policy("news")
    assert (policy.name, policy.timezone, policy.allow_private_hosts) == ("海岸簡報", "Asia/Taipei", False)


@on_sqlite
async def test_nothing_private_is_fetched_or_added_unless_the_operator_allows_it(admin, program, policy, workspace):
    policy.set(allow_private_hosts=False)
    before = policy.path.read_bytes()
    with Server() as inside:
        refused = await admin.submit("/new-domain", "/domains", name="Inside", about="Our wiki", sites=inside.url)
        assert (refused.status_code, "private network" in words(refused)) == (422, True)
        assert tree(refused).forms[0].fields["about"] == "Our wiki"
        given = [inside.url, f"file://{policy.path}", "https://me:hush@news.invalid/feed"]
        for key in ("add_sites", "add_feeds"):
            answer = await change(program, **{key: given})
            assert (len(answer.json()["left_out"]), "hush" in answer.text) == (3, False)
        assert (await change(program, add_searches=[{"query": "x", "server": inside.url}])).status_code == 422
        broken = json.dumps({"name": "x", "add_feeds": ["\0x\ud800"]})
        answer = await program.post("domains", content=broken, headers={"Content-Type": "application/json"})
        assert (answer.status_code, "not a web address" in answer.text) == (422, True)
        for key in ("allow_private_hosts", "targets", "model", "local_models", "sources"):
            assert (await change(program, **{key: True})).status_code == 422
        assert inside.requests == []
    assert (policy.path.read_bytes(), workspace.domain_folders()) == (before, ["coast"])


@on_sqlite
async def test_only_a_search_server_that_the_operator_named_stays_trusted(admin, program, policy, workspace):
    found = Reply(json.dumps({"results": [{"url": "https://news.invalid/1", "title": "A tidal find"}]}).encode())
    with Server() as named, Server() as typed:
        named.answer = typed.answer = lambda _: found
        policy.set(evidence={"searxng_url": named.url})
        await change(program, add_searches=[{"query": "tidal"}, {"query": "wind", "server": typed.url}])
        assert words(await admin.get(PAGE)).count("A tidal find") == 2
        policy.set(**json.loads(policy.path.read_text()) | {"allow_private_hosts": False})
        named.requests.clear(), typed.requests.clear()

        for source in workspace.read_policy("coast").sources[-2:]:
            page = await on_source(admin, source.name, do="read")

        assert (bool(named.requests), typed.requests) == (True, [])
        assert "is not a public address" in words(page)


@on_sqlite
async def test_what_cannot_be_added_is_named_and_kept_and_the_rest_is_added(admin, policy, outlets, workspace):
    policy.set(sources=[outlets[0].feed])
    page = await admin.submit(PAGE, ADD, sites=f"{outlets[1].feed}\r\n{outlets[1].url}/gone\r\nnonsense")

    assert [each.url for each in workspace.read_policy("coast").sources] == [each.feed for each in outlets[:2]]
    assert all(text in words(page) for text in ("404", "not a web address", "Tidal turbines in Skerry Sound begin"))
    assert set(tree(page).xpath("//textarea[@name='sites']")[0].text.split()) == {f"{outlets[1].url}/gone", "nonsense"}


@on_sqlite
async def test_an_export_may_be_larger_than_any_other_form(admin, outlets, policy, workspace):
    policy.set(sources=[outlets[0].feed])
    form = next(each for each in tree(await admin.get(PAGE)).forms if each.action == ADD)
    opml = f'<opml>{" " * 2**21}<outline xmlUrl="{outlets[2].feed}"/><outline xmlUrl="ftp://x"/></opml>'
    page = await admin.post(ADD, data=dict(form.form_values()), files={"opml": ("mine.opml", opml.encode("utf-16"))})

    assert workspace.read_policy("coast").sources[-1].url == outlets[2].feed
    assert "mine.opml: left out" in words(page)


async def test_a_save_over_an_unseen_change_is_refused_and_saving_again_keeps_both(admin, program, policy, workspace):
    old = await admin.get(PAGE)
    policy.set(name="By hand", examples=["A ferry is bought"])

    refused = await admin.submit(old, SUBJECT, about="Tidal power", example="Turbines turn")
    assert (refused.status_code, workspace.read_policy("coast").about) == (409, None)
    form = next(each for each in tree(refused).forms if each.action == SUBJECT)
    fields = {
        name: [text for key, text in form.form_values() if key == name and text] for name, _ in form.form_values()
    }
    for _ in range(2):
        saved = await admin.post(SUBJECT, data=fields)

    now = workspace.read_policy("coast")
    assert (now.name, now.about, now.examples) == ("By hand", "Tidal power", ("A ferry is bought", "Turbines turn"))
    assert (saved.url.fragment, "It is saved" in words(saved)) == ("subject", True)
    (act,) = (await program.get("domains/coast/settings")).json()["history"]
    assert (act["by"], act["detail"]) == (
        "chief",
        "set the subject to “Tidal power”; added the example “Turbines turn”",
    )
    assert (await program.post("domains/coast/settings", json={"about": "Blind"})).status_code == 428


@on_sqlite
async def test_a_link_stays_a_link_and_the_file_keeps_its_mode(program, policy, tmp_path):
    real = policy.path.rename(tmp_path / "kept-in-git.yaml")
    policy.path.symlink_to(real)
    real.chmod(0o640)

    assert (await change(program, about="Tidal power")).status_code == 200

    assert (policy.path.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert (json.loads(real.read_text())["about"], list(tmp_path.glob(".kept*"))) == ("Tidal power", [])


@on_sqlite
async def test_a_read_only_file_gives_the_lines_to_add_and_no_secret(admin, program, policy, hook, outlets):
    policy.set(
        sources=[f"{outlets[0].feed}?token=hush", outlets[1].feed], model={"name": "claude-x", "api_key_env": "HUSH"}
    )
    policy.path.chmod(0o444)
    assert "read-only" in words(await admin.get(PAGE))

    page = await on_source(admin, f"{outlets[0].feed}?token=***", do="mute")
    answer = await change(program, about="Tidal power", remove_sources=[outlets[1].feed])

    assert (
        tree(page).xpath("//textarea[@readonly]")[0].text
        == f'sources:\n  - url: "{outlets[0].feed}?token=***"\n    muted: true'
    )
    assert (answer.status_code, answer.json()["to_add"]) == (409, 'about: "Tidal power"')
    assert outlets[1].feed in answer.json()["to_remove"]
    shown = await program.get("domains/coast/settings")
    assert (shown.json()["history"], shown.json()["writable"]) == ([], False)
    policy.set(targets=[{"id": "hook", "kind": "webhook", "url": "hush"}])
    for each in (page, answer, shown, await admin.get(PAGE), await program.get("domains/coast/settings")):
        assert not any(text in each.text.lower() for text in ("hush", "claude-x", hook.url, str(policy.path.parent)))


@on_sqlite
async def test_a_time_that_temporal_did_not_hear_of_is_said_to_be_so(admin, workspace):
    page = await admin.submit(PAGE, TIMES, draft_at="06:30", publish_at="07:00")
    assert "Temporal cannot be reached" in words(page)
    assert (workspace.read_policy("coast").schedule, str(workspace.read_policy("coast").publish_at)) == (
        "30 6 * * *",
        "07:00:00",
    )


@on_sqlite
async def test_saving_the_times_syncs_the_schedule(room, door, admin):
    await admin.submit(PAGE, TIMES, draft_at="06:30", timezone="Asia/Taipei")
    spec = (await room.client.get_schedule_handle(schedule_id("coast")).describe()).schedule.spec
    assert (spec.calendars[0].comment, spec.time_zone_name) == ("30 6 * * *", "Asia/Taipei")


@on_sqlite
async def test_a_muted_source_is_not_read_and_a_weight_is_saved(room, door, admin, outlets, workspace):
    await on_source(admin, outlets[0].feed, do="mute")
    await on_source(admin, outlets[1].feed, weight="2.5")
    await room.draft()
    assert outlets[0].requests == []
    await on_source(admin, outlets[0].feed, do="unmute")
    assert [each.weight for each in workspace.read_policy("coast").sources] == [1, 2.5, 1]


@pytest.mark.thorough
async def test_a_preview_says_what_a_draft_then_does(room, door, admin, program, policy, outlets):
    policy.set(about="Tidal turbines")
    await on_source(admin, outlets[1].feed, do="read")
    early = (await program.post("domains/coast/settings/preview", json={"about": "Solar panels"})).json()
    assert ["solar" in each["title"] for each in (*early["passing"], *early["newly_out"])] == [True, False]
    await room.draft()
    before = policy.path.read_bytes()

    example = f"{outlets[1].url}/school-solar"
    page = await admin.submit(PAGE, SUBJECT, about="Rowing regatta", example=example, do="preview")

    newly_in, newly_out = (each.text_content().lower() for each in tree(page).xpath("//*[@id='preview']/ul"))
    assert ("regatta" in newly_in, "solar" in newly_in, "skerry" in newly_out) == (True, True, True)
    assert policy.path.read_bytes() == before
    await change(program, about="Rowing regatta", add_examples=[example])
    draft = await room.revise(reload=True)
    assert [bool(told(draft, each)) for each in ("regatta", "solar", "Skerry")] == [True, True, False]


@on_sqlite
@pytest.mark.thorough
async def test_a_reviewer_mutes_a_subject_and_a_site_from_the_review_and_undoes_it(
    room, door, outlets, workspace, policy
):
    draft = await room.draft()
    editor = await door.signed_in(await door.add("editor", "reviewer"))
    tune = f"/runs/{draft.run_id}/tune?url={quote(f'{outlets[0].url}/tidal-array')}"
    page = await editor.get(tune)
    action = tree(page).forms[0].action
    assert "Follow the story" not in words(page)

    back = await editor.submit(page, action, do="mute")
    assert (back.url.path, "applied to this draft" in words(back)) == (f"/runs/{draft.run_id}/review", True)
    assert told(await room.until(RunStatus.WAITING_FOR_HUMAN), "Skerry") == []

    site = outlets[1].url.removeprefix("http://")
    page = await editor.get(tune)
    await room.revise(drop=[f"{outlets[0].url}/regatta"])
    assert "left as it is" in words(await editor.submit(page, action, do=f"mute:{site}"))
    assert workspace.read_policy("coast").exclude[1:] == (site,)
    draft = await room.revise(reload=True)
    assert not any(site in source.url for topic in draft.topics for source in topic.sources)

    for rule in workspace.read_policy("coast").exclude:
        await editor.submit(PAGE, RULES, remove_exclude=rule)
    # Topics that have been shown keep their places, so it needs a new one.
    policy.set(**json.loads(policy.path.read_text()) | {"topics": 9})
    assert told(await room.revise(reload=True), "Skerry")


@on_sqlite
@pytest.mark.thorough
async def test_a_later_report_of_a_followed_story_passes_though_it_is_off_the_subject(
    room, door, policy, outlets, today, clock
):
    policy.set(about="Grid batteries and tidal turbines", topics=5)
    draft = await room.draft()
    editor = await door.signed_in(await door.add("editor", "reviewer"))
    page = await editor.get(f"/runs/{draft.run_id}/tune", params={"url": f"{outlets[2].url}/wind-port"})
    await editor.submit(page, tree(page).forms[0].action, do="follow", draft="")
    await room.approve(draft)
    text = [
        "A judge has halted the work at Gullhaven after anglers sued over the silt that covers their oyster beds.",
        "The court will hear both sides in June, and the contractor has sent its forty workers home.",
        "Lawyers for the anglers said that the permit had been granted with no survey of the beds and no notice.",
    ]
    other = [line.replace("Gullhaven", "the bypass") for line in outlets[0].stories[2].paragraphs]
    clock.advance(days=1)
    tomorrow = clock().date()
    outlets[2].publish(
        tomorrow, [Story("halt", "Judge halts work after anglers sue", text), Story("x", "Crew wins", other)]
    )

    later = await room.draft(tomorrow)

    assert [topic.title for topic in later.topics] == ["Judge halts work after anglers sue"]


@on_sqlite
async def test_saving_parses_only_the_new_text_and_only_once(admin, policy, monkeypatch):
    page, parsed, load = await admin.get(PAGE), [], YAML.load
    monkeypatch.setattr(YAML, "load", lambda yaml, data: parsed.append(data) or load(yaml, data))

    assert "It is saved" in words(await admin.submit(page, SUBJECT, about="Tides, each parsed once"))
    assert parsed == [policy.path.read_bytes()]


@on_sqlite
async def test_a_feed_that_lists_nothing_is_not_called_healthy(admin, policy, outlets):
    with Server({"/feed": Reply(b"<rss><channel><title>Bare</title></channel></rss>")}) as bare:
        policy.set(sources=[f"{bare.url}/feed", outlets[0].feed])
        await admin.submit(PAGE, f"{PAGE}/source?skip=0", do="read-new")

    for address in (PAGE, "/sources?domain=coast"):
        badges = tree(await admin.get(address)).xpath("//li/span[contains(@class, 'badge')]/text()")
        assert sorted(badges) == ["Healthy", "Lists nothing"], address
    assert "1 of 2 healthy" in words(await admin.get("/sources"))
