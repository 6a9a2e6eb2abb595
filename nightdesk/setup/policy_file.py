"""A policy file as one reading found it, for people who may not see the file itself."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.file import parse_policy
from settle import fingerprint
from store import policy_files
from store.access import act_log
from store.access.subjects import ActSubject
from store.database import Transaction
from store.source_kinds import installed_source_kinds
from store.target_kinds import installed_kinds
from store.workspace import UNREADABLE_POLICY, Workspace


@dataclass(frozen=True)
class PolicyFile:
    domain: str
    data: bytes
    policy: Policy

    @classmethod
    def read(cls, workspace: Workspace, domain: str) -> Self:
        try:
            data = policy_files.read(workspace.policy_file(domain))
            return cls(domain, data, policy_in(data))
        except (OSError, BadInput):
            raise BadInput(UNREADABLE_POLICY) from None

    def state(self, tx: Transaction) -> str:
        return _state(tx, self.domain, self.data)


def policy_in(data: bytes) -> Policy:
    return parse_policy(data, "policy.yaml", installed_kinds(), installed_source_kinds())


def of_policy(workspace: Workspace, domain: str) -> ActSubject:
    """It moves with any edit of the file, by hand too."""
    path = workspace.policy_file(domain)
    return ActSubject(f"policy:{domain}", domain, lambda tx: _state(tx, domain, policy_files.read(path)))


def _state(tx: Transaction, domain: str, data: bytes) -> str:
    last = act_log.last_done(tx, f"policy:{domain}")
    return fingerprint([sha256(data).hexdigest(), last and last.id])[:16]
