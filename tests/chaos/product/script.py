"""A user's script: it publishes each text that a person approves, and undoes them if it fails or is cancelled."""

import uuid

import httpx

from nightdesk.kernel import Refused, Run, action, current_step, target, workflow

TIMEOUT_SECONDS = 3


@action(version=1)
async def write() -> list[dict]:
    """Never the same twice, so a draft that is wrongly made again is one that nobody has approved."""
    return [{"title": "Notice", "sentences": [{"text": uuid.uuid4().hex}]}]


def webhook(guarantee):
    async def ask(method, path, **options):
        async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS, verify=False) as http:  # No certificates to load.
            return await http.request(method, f"{current_step().context['url']}{guarantee}{path}", **options)

    async def post(topics: list[dict]) -> None:
        step = current_step()
        data = {"version": step.version, "topics": topics}
        response = await ask("POST", "", json={"data": data}, headers={"Idempotency-Key": step.key})
        if response.is_client_error:
            raise Refused(response.reason_phrase)
        response.raise_for_status()

    async def take_back(topics: list[dict], receipt: str) -> None:
        await post([])

    async def look_up(key: str) -> bool:
        return guarantee in current_step().context["look_ups"] and (await ask("GET", f"/{key}")).is_success

    post.__qualname__ = post.__name__ = guarantee
    terms = {"key_lifetime_seconds": 24 * 3600} if guarantee == "keyed" else {}
    return target(guarantee=guarantee, look_up=look_up, undo=take_back, timeout_seconds=TIMEOUT_SECONDS, **terms)(post)


plain, keyed, fenced = map(webhook, ("plain", "keyed", "fenced"))


@workflow("notices", version=1, undo=True)
async def notices(run: Run, targets: list[str]) -> None:
    topics = await run.call(write)
    answer = await run.ask("Send this, stop or fail?", str, about=topics)
    if answer == "fail":
        raise RuntimeError("it was told to fail")
    if answer == "send":
        for name in targets:
            await run.publish({"plain": plain, "keyed": keyed, "fenced": fenced}[name], topics, name=name)
        await run.continue_with(targets)  # The next lap's text is a correction.
