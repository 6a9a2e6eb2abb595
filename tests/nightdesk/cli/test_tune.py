"""`tune`, which is the console's act."""

from tests.workflows.newsroom import on_sqlite

pytestmark = on_sqlite


def test_changes_are_made_and_undone(embedded, workspace, policy, outlets):
    first, second, third = (outlet.feed for outlet in outlets)
    policy.set(sources=[first, second])
    entries = ["--source", third, "--mute", first, "--exclude", "sponsored", "--include", "Gullhaven"]

    said = embedded(
        "tune", "coast", "--about", "Tidal power", "--draft-at", "6:30", "--weight", f"{second}=2", *entries
    )

    now = workspace.read_policy("coast")
    assert [(each.url, each.weight) for each in now.sources] == [(second, 2), (third, 1)]
    assert (now.schedule, now.include, now.exclude) == ("30 6 * * *", ("Gullhaven",), ("sponsored",))
    assert "Temporal was not reached" in said.stderr
    preview = embedded.json("tune", "coast", "--about", "Solar panels", "--preview")
    assert ["Skerry" in each["title"] for each in preview["newly_out"]] == [True]

    embedded("tune", "coast", "--remove", *entries)
    now = workspace.read_policy("coast")
    assert ([each.url for each in now.sources], now.include, now.about) == ([first, second], (), "Tidal power")


def test_a_read_only_file_gives_its_lines(embedded, policy):
    policy.path.chmod(0o444)
    assert 'about: "Ferries"' in embedded("tune", "coast", "--about", "Ferries", status=3).stdout
