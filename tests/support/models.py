"""Language models and a search engine, scripted, on loopback."""

import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from briefing.editorial.text.words import NUMBER_WORDS
from tests.support.server import HANG_UP, Reply, Server

USAGE = (500, 100)
_CHECKED_WORDS = {
    "Monday": "週一",
    "Tuesday": "週二",
    "Friday": "週五",
    "Sunday": "週日",
    "April": "四月",
    "May": "五月",
}
_CHECKED_WORDS |= {"September": "九月", "a third": "三分之一", "a fifth": "五分之一"}


def as_json(value, status=200):
    return Reply(json.dumps(value).encode(), status, {"Content-Type": "application/json"})


@dataclass
class Asked:
    instructions: str
    material: dict

    @property
    def purpose(self):
        if "events" in self.material:
            return "judge"
        return "translate" if "lines" in self.material else "repair" if "faults" in self.material else "write"

    def is_about(self, words):
        return words in json.dumps(self.material, ensure_ascii=False)


@dataclass
class Ended:
    """A text that ends for another reason than being complete."""

    text: str
    why: str


def in_taiwanese_mandarin(line):
    """Not a translation, but a line of its own in Traditional characters that has the original's figures."""
    in_digits = " ".join(NUMBER_WORDS.get(word.lower(), word) for word in line.split())
    figures = "、".join(re.findall(r"\d+(?:,\d+)*(?: million| percent)?", in_digits))
    figures = figures.replace(" million", "000000").replace(" percent", "%")
    figures += "".join(f"、{chinese}" for english, chinese in _CHECKED_WORDS.items() if english in line)
    return f"這則報導{''.join('這個說會們為國學來對發與'[len(word) % 12] for word in line.split())}{figures}。"


def opinions(asked, by_words=None):
    """Finds every event news, and as important as any other, unless it has some words that `by_words` has more for."""
    found = []
    for event in asked.material["events"]:
        opinion = {"id": event["id"], "reason": "As scripted.", "verdict": "news", "importance": 3}
        for words, more in (by_words or {}).items():
            if any(words in headline for headline in event["headlines"].values()):
                opinion |= more
        found.append({"same_as": "", "strays": []} | opinion)
    return {"events": found}


def truthful(asked):
    """Rewords the first sentence of each of two reports, and translates line by line."""
    if asked.purpose == "translate":
        return {"translations": [in_taiwanese_mandarin(line) for line in asked.material["lines"]]}
    first, *_ = asked.material["evidence"]
    quotes = re.findall(r"[^\n]+?\.(?=\s|$)", first["text"])[:2]
    sentences = [
        {"evidence": first["id"], "quote": quote.strip(), "text": f"{quote.strip()[:-1]}, according to the report."}
        for quote in quotes
    ]
    return {"title": first["headline"], "sentences": sentences}


def lying(asked):
    answer = truthful(asked)
    answer["sentences"][0]["text"] = answer["sentences"][0]["text"][:-1] + ", at a cost of 977 million crowns."
    return answer


class LanguageModel(Server):
    """Speaks OpenAI's, Anthropic's and Gemini's protocols.

    `script(asked)` gives an answer to be sent as JSON, a text, an Ended, an HTTP status, a Reply or HANG_UP.
    `judge(asked)` does the same for a question about the short list. Those are kept in `judged`, and others in `asked`.
    """

    def __init__(self, script=truthful):
        super().__init__()
        self.script, self.asked = script, []
        self.judge, self.judged = opinions, []

    def settings(self, **more):
        return {"name": "scribe", "base_url": f"{self.url}/v1", **more}

    @property
    def purposes(self):
        return sorted(each.purpose for each in self.asked)

    def answer(self, request):
        protocol = (
            _gemini if "generateContent" in request.path else _anthropic if "/messages" in request.path else _openai
        )
        (instructions, material), wrapped = protocol(json.loads(request.body))
        asked = Asked(instructions, json.loads(material))
        record, script = (self.judged, self.judge) if asked.purpose == "judge" else (self.asked, self.script)
        record.append(asked)
        given = script(asked)
        if isinstance(given, int):
            return as_json({"error": {"message": "as scripted", "code": given}}, given)
        if isinstance(given, Reply) or given is HANG_UP:
            return given
        if isinstance(given, Ended):
            return as_json(wrapped(given.text, given.why))
        return as_json(wrapped(given if isinstance(given, str) else json.dumps(given), None))


def _openai(body):
    def wrapped(text, why):
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": why or "stop"}
        usage = {"prompt_tokens": USAGE[0], "completion_tokens": USAGE[1], "total_tokens": sum(USAGE)}
        return {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"]} | {
            "choices": [choice],
            "usage": usage,
        }

    return [message["content"] for message in body["messages"]], wrapped


def _anthropic(body):
    def wrapped(text, why):
        usage = {"input_tokens": USAGE[0], "output_tokens": USAGE[1]}
        message = {"id": "1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        return message | {"content": [{"type": "text", "text": text}], "stop_reason": why or "end_turn"}

    return (str(body["system"]), body["messages"][0]["content"][0]["text"]), wrapped


def _gemini(body):
    def wrapped(text, why):
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": why or "STOP"}
        usage = {"promptTokenCount": USAGE[0], "candidatesTokenCount": USAGE[1], "totalTokenCount": sum(USAGE)}
        return {"candidates": [candidate], "usageMetadata": usage}

    return (body["systemInstruction"]["parts"][0]["text"], body["contents"][0]["parts"][0]["text"]), wrapped


class SearchEngine(Server):
    """SearXNG. `pages` holds the results for each page number, whatever the query."""

    def __init__(self, pages=None):
        super().__init__()
        self.pages, self.queries, self.status, self.engines_down = pages or {}, [], 200, []

    def answer(self, request):
        address = urlsplit(request.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path != "/search" or query.get("format") != "json":
            return Reply(status=404)
        self.queries.append(query)
        results = self.pages.get(int(query["pageno"]), [])
        return as_json(
            {"query": query["q"], "results": results, "unresponsive_engines": self.engines_down}, self.status
        )
