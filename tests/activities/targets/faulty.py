"""A fenced target in memory, which has the one fault that its settings name."""

import asyncio
import html
import logging
import uuid

from nightdesk.targets import BadInput, NoAnswer, NotDelivered, Receipt, Settings, Target

SECRET = "private-token"


class Board:
    def __init__(self):
        self.held, self.pages, self.answers = {}, {}, True


board = Board()


class Faulty(Settings):
    fault: str
    reachable: bool = True

    def open(self, place):
        return FaultyTarget(self.fault, self.reachable)


class FaultyTarget(Target):
    can_look_up = True

    def __init__(self, fault, reachable):
        self.fault, self.reachable = fault, reachable

    def parts(self, parcel):
        return (uuid.uuid4().hex,) if self.fault == "names parts at random" else ("",)

    async def send(self, parcel, part=""):
        if self.fault == "logs its secret":
            logging.getLogger("faulty").debug("posting to %s", SECRET)
        if not self.reachable:
            detail = SECRET if self.fault == "shows its secret" else "no connection"
            return Receipt("queued") if self.fault == "hides failure" else NotDelivered(detail)
        held = board.held.get(parcel.briefing.date)
        if held and held.version > parcel.version and self.fault != "has no fence":
            return NotDelivered("it has a later version")
        if held == parcel and self.fault == "refuses repeats":
            return NotDelivered("it has that already")
        if self.fault == "compares, then writes":
            await asyncio.sleep(0)
        self.write(parcel)
        if board.answers:
            return Receipt("taken")
        return NotDelivered("no reply") if self.fault == "takes silence for refusal" else NoAnswer("no reply")

    def write(self, parcel):
        briefing, date = parcel.briefing, parcel.briefing.date
        remarks = () if self.fault == "shows only topics" else filter(None, (briefing.intro, *briefing.corrections))
        sentences = (sentence for topic in briefing.topics for sentence in topic.sentences)
        text = " ".join(each.text for each in (*remarks, *sentences))
        ignored = {
            "drops everything": True,
            "ignores withdrawals": parcel.kind == "withdrawn",
            "ignores corrections": parcel.corrected,
        }
        if ignored.get(self.fault):
            return
        page = uuid.uuid4() if self.fault == "adds a page each time" else date
        board.held[date] = parcel
        board.pages[page] = {"does not escape": text, "truncates": text[:500]}.get(self.fault, html.escape(text))
        if parcel.kind == "withdrawn" and self.fault == "keeps no tombstone":
            del board.held[date]

    async def look_up(self, parcel):
        held = board.held.get(parcel.briefing.date)
        return bool(held) if self.fault == "finds any version" else held == parcel

    async def check(self):
        if self.fault == "checks by sending":
            board.pages["trial"] = "Testing"
        return await super().check()

    async def holdings(self):
        if not self.reachable and self.fault != "lists while unreachable":
            raise BadInput("no connection")
        return list(board.held.values())
