"""The folder that holds the policies and Nightdesk's own state, and the settings that go with it."""

from pathlib import Path

from pydantic import Field, ValidationError, ValidationInfo, ValidatorFunctionWrapHandler, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from briefing.failure import BadInput
from briefing.ids import is_domain
from briefing.phrases import Phrase
from briefing.policy import Policy
from briefing.policy.fields import web_address
from briefing.policy.file import MAX_POLICY_BYTES, parse_policy
from store import private
from store.source_kinds import installed_source_kinds
from store.target_kinds import installed_kinds

CONSOLE_PORT = 8230

UNREADABLE_POLICY = Phrase("the policy file is missing or has a mistake, which whoever runs Nightdesk has to mend")
"""For the browser and the API. The reader's own message may quote a path or a target's address."""


class Workspace(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NIGHTDESK_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=Path.cwd)
    database_url: str | None = Field(default=None, repr=False)
    temporal_cli: str | None = None
    workflows: str | None = None
    console_url: str | None = None
    temporal_ui_url: str | None = None
    show_tokens_in_temporal: bool | None = None
    new_domains_allow_private_hosts: bool = False
    """What `allow_private_hosts` is written as in a new policy. No browser can say."""

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("console_url", "temporal_ui_url")
    @classmethod
    def _on_the_web(cls, url: str | None, field: ValidationInfo) -> str | None:
        try:
            return url and web_address(url.strip())
        except ValueError as error:
            raise BadInput(f"NIGHTDESK_{str(field.field_name).upper()}: {error}") from None

    @field_validator("show_tokens_in_temporal", "new_domains_allow_private_hosts", mode="wrap")
    @classmethod
    def _yes_or_no(cls, given: object, read: ValidatorFunctionWrapHandler, field: ValidationInfo) -> object:
        try:
            return read(given)
        except ValidationError:
            name = str(field.field_name).upper()
            raise BadInput(f"NIGHTDESK_{name} is {given!r}, and should be true or false") from None

    @property
    def state(self) -> Path:
        """Where it is, or would be. Whatever writes there gets it from `private_state`."""
        return self.home / ".nightdesk"

    def private_state(self) -> Path:
        """The state folder, made if it is missing, and closed to other accounts."""
        return private.folder(self.state)

    @property
    def sqlite_file(self) -> Path:
        return self.state / "nightdesk.db"

    @property
    def is_unused(self) -> bool:
        return self.database_url is None and not self.sqlite_file.exists()

    def console_link(self, path: str) -> str:
        """`path` is as in `/runs/<run id>`, or `/runs/<run id>/review`."""
        return (self.console_url or f"http://127.0.0.1:{CONSOLE_PORT}").rstrip("/") + path

    def resolve(self, path: str) -> Path:
        return self.home / Path(path).expanduser()

    def policy_file(self, domain: str) -> Path:
        return self.home / "domains" / domain / "policy.yaml"

    def templates(self, domain: str) -> Path:
        return self.policy_file(domain).with_name("templates")

    def domain_folders(self) -> list[str]:
        """The names of the folders that hold a policy, whether or not they are valid domain ids."""
        return sorted(path.parent.name for path in self.home.glob("domains/*/policy.yaml"))

    def read_policy(self, domain: str, *, on_record: bool = False) -> Policy:
        """A fault that goes `on_record` is read by the domain's users, so it names no other path or domain."""
        try:
            return self._read_policy(domain, on_record)
        except BadInput as error:
            # Wherever it is stored and shown, the console knows it by this code, and says `UNREADABLE_POLICY` instead.
            raise BadInput(Phrase("{fault_of_policy}", error)) from None

    def _read_policy(self, domain: str, on_record: bool) -> Policy:
        path = self.policy_file(domain)
        named = path.relative_to(self.home) if on_record else path
        if not is_domain(domain):
            raise BadInput(
                Phrase("{parent}: a domain's folder is named with lower-case letters, digits and hyphens", named.parent)
            )
        try:
            with path.open("rb") as file:
                return parse_policy(
                    file.read(MAX_POLICY_BYTES + 1), str(named), installed_kinds(), installed_source_kinds()
                )
        except FileNotFoundError:
            raise BadInput(Phrase("{path} does not exist. {advice}", named, self._advice(domain, on_record))) from None
        except OSError as error:
            raise BadInput(f"{named}: {error.strerror}") from None

    def _advice(self, domain: str, on_record: bool) -> str:
        if misnamed := sorted(self.policy_file(domain).parent.glob("[Pp]olicy.*")):
            return Phrase("Rename {file} to policy.yaml.", misnamed[0].name)
        known = [] if on_record else self.domain_folders()
        others = Phrase(" This workspace has: {listed}.", ", ".join(known[:20])) if known else ""
        return Phrase("Create it with `nightdesk init {domain} --source URL`.{others}", domain, others)
