"""The checks that a target has to pass for its guarantee to be believed. They need pytest, and no plug-in of it.

Subclass `Conformance` under a name that starts with `Test`, and give it a fixture `receiver`.
"""

import json
import logging
import re
from contextlib import suppress
from pathlib import Path

import pytest

from nightdesk.targets import BadInput, NoAnswer, NotDelivered, Receipt
from nightdesk.targets._trial import Language, Receiver, Trial, edition

__all__ = ["Conformance", "Receiver"]

_HOSTILE = (
    'Quayside <script>alert(1)</script> " onmouseover="alert(2) [here](https://trap.example) @everyone <!channel> '
    "{{ 6 | times: 7 }} {% raw %} {{< trap >}}\r\nBcc: trap@trap.example\r\n.\r\n---\n\x00\x1b 碼頭 🚢 Dockside"
)
_LIVE: dict[Language, str] = {
    "html": r"""<script>alert|<[^<>]*" onmouseover="|href=["']?javascript:""",
    "markdown": r"(?<!\\)<script>|(?<!\\)\]\((https://trap|javascript:)",
    "mentions": r"@everyone|<!channel>",
    "templates": r"\{\{ 6|\{% raw|\{\{< trap",
}


def _only_for(trial: Trial, *guarantees: str) -> None:
    if trial.guarantee not in guarantees:
        pytest.skip(f"a {trial.guarantee} target does not promise this")


class Conformance:
    @pytest.fixture
    def trial(self, receiver: Receiver, tmp_path: Path) -> Trial:
        return Trial(receiver, tmp_path)

    def test_a_receipt_means_that_it_arrived(self, trial: Trial) -> None:
        trial.deliver(edition("Albatross"))
        assert trial.count("Albatross"), "there was a receipt, and the receiver has nothing"

    def test_a_long_edition_arrives_whole_in_parts_with_steady_names(self, trial: Trial) -> None:
        parcel = edition(*(f"Berth{number}x {'and so on ' * 30}" for number in range(5)))
        parts, before = list(trial.open().parts(parcel)), trial.read()
        assert parts == list(trial.open().parts(parcel)), "the parts' names change"
        assert len(set(parts)) == len(parts) > 0, "the parts' names are not unique"
        assert trial.read() == before, "naming the parts sent something"
        trial.deliver(parcel)
        assert all(trial.count(f"Berth{number}x") for number in range(5)), "some of the edition is missing"

    def test_a_check_passes_and_changes_nothing(self, trial: Trial) -> None:
        before = trial.read()
        trial.check()
        assert trial.read() == before, "the check sent something"

    def test_a_correction_arrives(self, trial: Trial) -> None:
        trial.deliver(edition("Albatross"), edition("Barnacle", version=2))
        assert trial.count("Barnacle"), "the correction is missing"
        if trial.guarantee == "fenced":
            assert not trial.count("Albatross"), "the corrected text is still there"

    def test_a_withdrawal_arrives(self, trial: Trial) -> None:
        trial.deliver(edition("Albatross"))
        before = trial.read()
        trial.deliver(edition(version=2))
        assert trial.read() != before, "the withdrawal changed nothing"
        if trial.guarantee == "fenced":
            assert not trial.count("Albatross"), "the withdrawn text is still there"

    def test_a_repeat_gets_a_receipt_and_changes_nothing(self, trial: Trial) -> None:
        _only_for(trial, "keyed", "fenced")
        trial.deliver(edition("Albatross"))
        before = trial.read()
        trial.deliver(edition("Albatross"))
        assert trial.read() == before, "the repeat was taken again"

    def test_racing_repeats_arrive_once(self, trial: Trial) -> None:
        _only_for(trial, "keyed", "fenced")
        trial.deliver(edition("Albatross"))
        once = trial.count("Albatross")
        answers = trial.send(*[edition("Barnacle", version=2)] * 3)
        assert any(isinstance(answer, Receipt) for answer in answers), f"none got through: {answers}"
        assert trial.count("Barnacle") == once, "racing repeats were not taken exactly once"

    def test_a_lower_version_never_lands_on_a_higher_one(self, trial: Trial) -> None:
        _only_for(trial, "fenced")
        trial.deliver(edition("Barnacle", version=3))
        before = trial.read()
        trial.send(edition("Albatross", version=2))
        assert trial.read() == before, "version 2 landed after version 3"

    def test_a_tombstone_fences_what_it_overtook_and_yields_to_what_follows(self, trial: Trial) -> None:
        _only_for(trial, "fenced")
        trial.deliver(edition(version=2))
        trial.send(edition("Albatross"))
        assert not trial.count("Albatross"), "version 1 landed after its withdrawal"
        trial.deliver(edition("Barnacle", version=3))
        assert trial.count("Barnacle"), "a withdrawn edition could not be published again"

    def test_the_highest_of_racing_versions_wins_and_other_dates_are_kept(self, trial: Trial) -> None:
        _only_for(trial, "fenced")
        winners = [edition("Cormorant", version=3), edition("Dinghy", days_later=1)]
        answers = trial.send(*winners, edition("Barnacle", version=2), edition("Albatross"))
        unanswered = [each for each, answer in zip(winners, answers, strict=False) if not isinstance(answer, Receipt)]
        trial.deliver(*unanswered)
        left = [word for word in ("Albatross", "Barnacle", "Cormorant", "Dinghy") if trial.count(word)]
        assert left == ["Cormorant", "Dinghy"], f"the race left {left}"

    def test_a_look_up_finds_only_what_arrived(self, trial: Trial) -> None:
        parcel = edition("Albatross")
        assert not trial.finds(parcel), "it found what was never sent"
        assert not trial.count("Albatross"), "the look-up sent it"
        trial.deliver(parcel)
        assert trial.finds(parcel) == trial.open().can_look_up, "the look-up and can_look_up disagree"
        assert not trial.finds(edition("Barnacle", version=2)), "it found a version that was never sent"

    def test_holdings_are_the_newest_version_of_each_date(self, trial: Trial) -> None:
        if (empty := trial.holdings()) is None:
            pytest.skip("the target cannot tell what it holds")
        assert not empty, "an empty target holds something"
        newest = [edition(version=2), edition("Barnacle", days_later=1)]
        trial.deliver(edition("Albatross"), *newest)
        held = trial.holdings() or ()
        assert all(parcel in held for parcel in newest), "a parcel or a tombstone is missing, or altered"
        replaced = [parcel for parcel in held if parcel not in newest]
        assert trial.guarantee != "fenced" or not replaced, "it lists a version that it no longer holds"
        with suppress(BadInput):
            raise AssertionError(f"an unreachable target said that it holds {trial.holdings(reachable=False)}")

    def test_an_unreachable_target_gives_no_receipt(self, trial: Trial) -> None:
        (answer,) = trial.send(edition("Albatross"), reachable=False)
        assert isinstance(answer, NotDelivered | NoAnswer), f"it answered {answer}"
        assert answer.detail, "it did not say why"
        assert not trial.finds(edition("Albatross"), reachable=False), "it found what was never sent"

    def test_a_lost_reply_is_no_refusal_and_is_not_sent_again(self, trial: Trial) -> None:
        if trial.receiver.lose_replies is None:
            pytest.skip("the receiver cannot lose replies")
        trial.receiver.lose_replies()
        (answer,) = trial.send(edition("Albatross"))
        assert not isinstance(answer, NotDelivered), "it arrived, and the target was certain that it had not"
        assert trial.guarantee == "fenced" or trial.count("Albatross") == 1, "it did not arrive exactly once"

    def test_hostile_text_stays_text(self, trial: Trial) -> None:
        trial.deliver(edition(_HOSTILE, url="javascript:alert(3)"))
        assert all(map(trial.count, ("Quayside", "Dockside"))), "the text was cut short"
        for language, read in trial.receiver.interprets.items():
            text = "\n".join(read())
            assert "Quayside" in text, f"the receiver's reader of {language} does not see the edition"
            assert not (live := re.search(_LIVE[language], text)), f"live {language} arrived: {live and live[0]}"

    def test_no_secret_is_stored_shown_logged_or_published(
        self, trial: Trial, caplog: pytest.LogCaptureFixture
    ) -> None:
        if not trial.receiver.secrets:
            pytest.skip("the target has no secret")
        caplog.set_level(logging.DEBUG)
        for reachable in (True, False):
            trial.send(edition("Albatross"), reachable=reachable)
            trial.finds(edition("Albatross"), reachable=reachable)
            trial.check(reachable=reachable)
            try:
                trial.holdings(reachable=reachable)
            except BadInput as error:
                trial.shown.append(str(error))
        if trial.receiver.lose_replies:
            trial.receiver.lose_replies()
            trial.send(edition("Barnacle", version=2))
        places = {
            "the stored settings": json.dumps(trial.stored(), ensure_ascii=False),
            "a detail or a part's name": "\n".join(trial.shown),
            "the log": caplog.text,
            "what readers see": "\n".join(trial.read()),
        }
        leaks = [place for place, text in places.items() if any(each in text for each in trial.receiver.secrets)]
        assert not leaks, f"a secret is in {' and in '.join(leaks)}"
