"""Fills templates, a domain's own before the built-in ones, and says where a broken one went wrong."""

import traceback
from pathlib import Path

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)

from activities.targets.site.errors import SiteError
from activities.targets.site.text import printable
from activities.targets.site.views import Site

_BUILT_IN = Path(__file__).parent / "templates"


class Templates:
    """Made for each send, so that an edited or newly added template is used without a restart."""

    def __init__(self, custom: Path) -> None:
        self._custom = custom.absolute()
        built_in = FileSystemLoader(_BUILT_IN)
        self._environment = Environment(
            loader=ChoiceLoader([FileSystemLoader(self._custom), built_in, PrefixLoader({"builtin": built_in})]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )

    def fill(self, name: str, site: Site, **variables: object) -> str:
        try:
            return printable(self._environment.get_template(name).render(site=site, words=site.words, **variables))
        except Exception as error:  # A template is a program, and can raise anything.
            raise SiteError(f"the template {self._place(error) or name} is broken: {_cause(error)}") from error

    def _place(self, error: Exception) -> str | None:
        """Jinja rewrites tracebacks to point at template lines. The innermost custom one is the likeliest mistake."""
        frames = traceback.extract_tb(error.__traceback__)
        for folder, prefix in ((self._custom, ""), (_BUILT_IN, "builtin/")):
            for frame in reversed(frames):
                if (path := Path(frame.filename).resolve()).is_relative_to(folder.resolve()):
                    return f"{prefix}{path.relative_to(folder.resolve()).as_posix()}, line {frame.lineno},"
        return None


def _cause(error: Exception) -> str:
    match error:
        case TemplateSyntaxError():
            return str(error.message)
        case TemplateNotFound():
            return f"there is no template {error.name}"
        case RecursionError():
            return 'it includes or extends itself; the built-in template of the same name is "builtin/<name>"'
        case UnicodeDecodeError():
            return "it, or a template that it uses, is not saved as UTF-8"
        case _:
            return str(error) or type(error).__name__
