"""What several commands take, and how a group of commands is set up."""

from typing import Annotated, Any

from typer import Argument, Option, Typer

Domain = Annotated[str, Argument(metavar="DOMAIN", help="Lower-case letters, digits and hyphens.")]
AnyDomain = Annotated[str | None, Argument(metavar="[DOMAIN]")]
RunName = Annotated[str, Argument(metavar="RUN", help="A run id, or <domain>-<date> for the edition's newest run.")]
RunOrDomain = Annotated[str, Argument(metavar="RUN", help="A run id, <domain>-<date>, or a domain for its latest run.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else, on standard output.")]
NoWait = Annotated[bool, Option("--no-wait", help="Return as soon as the change is recorded.")]


def group(help: str | None = None, **settings: Any) -> Typer:
    return Typer(
        help=help,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        add_completion=False,
        **settings,
    )


def subgroup(parent: Typer, name: str, help: str) -> Typer:
    parent.add_typer(child := group(help), name=name)
    return child
