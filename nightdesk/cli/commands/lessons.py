"""`lessons list` and `lessons forget`."""

from typing import Annotated

from typer import Argument, Option

from briefing.failure import BadInput
from briefing.phrases import count
from nightdesk.cli import display
from nightdesk.cli.arguments import Domain, Json, group, subgroup
from nightdesk.cli.exits import DONE
from nightdesk.cli.follower import acts_in
from nightdesk.cli.lookup import known_domain, workspace_database
from store.reports.lessons import ExampleReport, LessonReport, lessons_of
from store.workspace import Workspace

commands = group()
lesson_commands = subgroup(commands, "lessons", "What a domain has learned from its editors.")

_HEADINGS = {
    "wanted": "On the subject",
    "unwanted": "Unwanted",
    "doubted": "In a rejected draft",
    None: "Remembered, with no effect on what is chosen",
}


@lesson_commands.command("list")
async def list_lessons(name: Domain, json: Json = False) -> int:
    """List a policy's examples, and what editors have taught it."""
    workspace = Workspace()
    domain = known_domain(workspace, name)
    taught = await workspace_database(workspace).read(lessons_of, workspace, domain, in_full=True)
    if taught.policy_error:
        display.warn(taught.policy_error)
    if json:
        display.as_json(taught)
        return DONE
    display.say(f"{domain} has {count(len(taught.lessons), 'lesson')} and {count(len(taught.examples), 'example')}.")
    for verdict, heading in _HEADINGS.items():
        display.section(heading, [_lesson_line(each) for each in taught.lessons if each.teaches == verdict])
    display.section("Examples in the policy", [_example_line(each) for each in taught.examples])
    return DONE


@lesson_commands.command()
async def forget(
    name: Domain,
    lesson: Annotated[str | None, Argument(metavar="[ID]", help="As `lessons list` gives it.")] = None,
    everything: Annotated[bool, Option("--all", help="Every lesson. The policy's examples stay.")] = False,
    json: Json = False,
) -> int:
    """Forget one lesson, or all of them. No draft that has begun is changed."""
    if (lesson is not None) == everything:
        raise BadInput("give either a lesson's ID or --all")
    workspace = Workspace()
    domain = known_domain(workspace, name)
    gone = await acts_in(workspace, workspace_database(workspace)).forget(domain, lesson)
    display.result({"domain": domain, "forgotten": gone}, f"{domain} has forgotten {count(len(gone), 'lesson')}.", json)
    return DONE


def _lesson_line(lesson: LessonReport) -> str:
    because = f", because: {lesson.reason}" if lesson.reason else ""
    lapsed = f" ({lesson.lapsed})" if lesson.lapsed else ""
    return f"{lesson.id}  {lesson.date}  {lesson.title}\n    {lesson.by} {lesson.act}{because}{lapsed}"


def _example_line(example: ExampleReport) -> str:
    if not example.is_address:
        return " ".join(example.entry.split())
    return f"{example.entry}  {'(not read yet)' if example.title is None else example.title}"
