"""The git target. It is fenced: a push succeeds only on top of the very commit whose records it was compared with."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from activities.targets.base import Delivery, NoAnswer, NotDelivered, Receipt, Target
from activities.targets.git.branch import RemoteBranch, fetched
from activities.targets.git.formats import Html, Markdown
from activities.targets.git.program import GitError
from activities.targets.site import Records, SiteError, paths
from activities.targets.threads import in_own_thread
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase

_FAILURES = (GitError, SiteError, OSError)


class GitTarget(Target):
    can_look_up = True

    def __init__(
        self, url: str, branch: str, format: Html | Markdown, *, author: tuple[str, str], seconds: float
    ) -> None:
        self._url = url
        self._branch = branch
        self._format = format
        self._author = author
        self._seconds = seconds

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        try:
            return await in_own_thread(self._send, parcel)
        except _FAILURES as error:
            return NotDelivered(str(error))

    async def look_up(self, parcel: Parcel) -> bool:
        try:
            return await in_own_thread(self._has_arrived, parcel)
        except _FAILURES:
            return False

    async def holdings(self) -> Sequence[Parcel]:
        try:
            return await in_own_thread(self._holdings)
        except _FAILURES as error:
            raise BadInput(f"could not read the branch {self._branch}: {error}") from None

    async def check(self) -> str:
        try:
            await in_own_thread(self._rehearse)
        except _FAILURES as error:
            raise BadInput(str(error)) from None
        return f"the branch {self._branch} can be read, and the remote allows a push. Its hooks were not tried"

    def _rehearse(self) -> None:
        with fetched(self._url, self._branch, self._seconds) as branch:
            self._records(branch).oldest_first()
            branch.commit({".nightdesk-check": b""}, "Never pushed\n", self._author)
            if refusal := branch.push("--dry-run"):
                raise GitError(refusal)

    def _send(self, parcel: Parcel) -> Delivery:
        date = parcel.briefing.date
        receipt = Receipt(Phrase("{page} on the branch {branch}", self._format.page(date), self._branch))
        with fetched(self._url, self._branch, self._seconds) as branch:
            # Going round again cannot duplicate: it follows a certain refusal, and compares afresh.
            while True:
                records, tip = self._records(branch), branch.tip
                message = _message(parcel, repeat=records.holds(parcel))
                if refusal := records.admit(parcel):
                    return NotDelivered(refusal)
                if not branch.commit(self._format.files(records, date, new_branch=not tip), message, self._author):
                    return receipt
                try:
                    refusal = branch.push()
                except GitError as error:
                    return NoAnswer(str(error))
                if refusal is None:
                    return receipt
                branch.fetch()
                if branch.tip == tip:
                    return NotDelivered(refusal)

    def _has_arrived(self, parcel: Parcel) -> bool:
        with fetched(self._url, self._branch, self._seconds) as branch:
            return self._records(branch).holds(parcel) and self._format.page(parcel.briefing.date) in branch.files

    def _holdings(self) -> list[Parcel]:
        with fetched(self._url, self._branch, self._seconds) as branch:
            return self._records(branch).oldest_first()

    def _records(self, branch: RemoteBranch) -> Records:
        folder = self._format.records
        files = branch.read(folder, paths.RECORD_SUFFIX)
        return Records(PurePosixPath(folder), branch.names(folder), files.__getitem__)


def _message(parcel: Parcel, *, repeat: bool) -> str:
    """Without the edition's text, in which a forge would act on mentions and on words such as "fixes #1"."""
    if repeat:
        verb = "Redraw"
    elif parcel.kind == "withdrawn":
        verb = "Withdraw"
    else:
        verb = "Correct" if parcel.corrected else "Publish"
    subject = f"{verb} {parcel.briefing.domain} {parcel.briefing.date}"
    return f"{subject}\n\nNightdesk-Version: {parcel.version}\nNightdesk-Key: {parcel.key}\n"
