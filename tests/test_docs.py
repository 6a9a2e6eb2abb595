"""The reference pages say what the code does."""

import re
from pathlib import Path

from typer.main import get_command

from briefing.policy import Section, TargetSettings
from briefing.policy_file import parse_policy
from nightdesk.cli import app
from store.report import RunReport
from store.target_kinds import installed_kinds
from tests import diagrams

ROOT = Path(__file__).parent.parent


def words_in_code_spans(page):
    spans = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text())
    return {word for span in spans for word in re.findall(r"[\w-]+", span)}


def names_under(command):
    yield from (option for parameter in command.params for option in parameter.opts if option.startswith("--"))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield name
        yield from names_under(subcommand)


def test_every_command_option_and_json_field_is_documented():
    names = {*names_under(get_command(app)), *RunReport.model_fields} - {"--version"}
    assert names - words_in_code_spans("commands.md") == set()


def test_every_policy_key_is_documented_and_the_example_is_valid():
    keys = {key for section in Section.__subclasses__() for key in section.model_fields}
    keys -= set(TargetSettings.model_fields)
    assert keys - words_in_code_spans("policy.md") == set()
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.DOTALL)[1]
    assert parse_policy(example.encode(), "example", installed_kinds()).name == "Harbour Daily"


def test_every_key_of_every_kind_is_documented_and_the_example_has_each_kind():
    kinds = installed_kinds()
    assert {key for kind in kinds.values() for key in kind.model_fields} - words_in_code_spans("targets.md") == set()
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/targets.md").read_text(), re.DOTALL)[1]
    policy = parse_policy(f"sources: [https://example.org/feed]\n{example}".encode(), "example", kinds)
    assert {target.kind for target in policy.targets} == set(kinds)


def test_the_diagrams_are_those_of_the_live_tables():
    for page in (path.read_text() for path in diagrams.PAGES):
        assert page == diagrams.redrawn(page), "run: python -m tests.diagrams"


def test_links_within_the_repository_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
