from datetime import UTC, datetime, timedelta


def test_an_approval_for_later_returns_at_once_and_can_be_moved_or_taken_back(embedded, hook, edition):
    def approve(*words, status=0):
        token = embedded.json("show", edition)["review"]["token"]
        return embedded("review", edition, "approve", f"--token={token}", *words, status=status)

    at = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=3)
    embedded("run", "coast")
    assert "is not a time" in approve("--at", "teatime", status=2).output
    assert "nothing is running" in approve("--at", "07:00").output
    assert "reschedule needs it" in embedded("review", edition, "reschedule", status=2).output

    moved = embedded.json("review", "coast", "reschedule", "--at", at.isoformat())
    assert (moved["status"], datetime.fromisoformat(moved["publish_at"])) == ("PUBLISHING", at)
    assert f"It goes out at {at:%Y-%m-%d %H:%M} (UTC)" in embedded("show", edition).output
    back = embedded.json("review", "coast", "take-back")
    assert (back["status"], back["publish_at"], hook.received) == ("WAITING_FOR_HUMAN", None, [])
    assert "no approval that is waiting" in embedded("review", edition, "take-back", status=3).output

    approve("--at", at.isoformat())
    assert embedded.json("review", edition, "reschedule", "--at", "now")["status"] == "COMPLETED"
    assert len(hook.received) == 1
