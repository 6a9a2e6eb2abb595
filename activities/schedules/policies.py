"""Every domain's policy for the sweeper, which asks each minute. A file is parsed again only when it has changed."""

from collections.abc import Mapping
from contextlib import suppress

from briefing.policy import Policy
from briefing.policy.file import MAX_POLICY_BYTES
from store.source_kinds import installed_source_kinds
from store.target_kinds import installed_kinds
from store.workspace import Workspace


class Policies:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: Mapping[str, tuple[object, Policy]] = {}

    def read(self) -> dict[str, Policy | Exception]:
        """By domain. What is wrong with a file is not remembered, as it may be mended elsewhere."""
        kinds = set(installed_kinds()), set(installed_source_kinds())
        found: dict[str, Policy | Exception] = {}
        before, known = self._known, {}
        for domain in self._workspace.domain_folders():
            state = kinds, self._file_of(domain)
            then, policy = before.get(domain, (None, None))
            try:
                found[domain] = policy = policy if policy and then == state else self._workspace.read_policy(domain)
                known[domain] = state, policy
            except Exception as error:
                found[domain] = error
        self._known = known
        return found

    def _file_of(self, domain: str) -> object:
        """Its bytes show any edit. Its time shows one that was made while it was being parsed, and then undone."""
        path = self._workspace.policy_file(domain)
        with suppress(OSError), path.open("rb") as file:
            return path.stat().st_mtime_ns, file.read(MAX_POLICY_BYTES + 1)
        return object()  # Like no other state.
