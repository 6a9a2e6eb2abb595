"""Restocks a boatyard: gets a quote for each part, asks a person, and places the order once."""

import asyncio
import json
from pathlib import Path

from pydantic import BaseModel

from nightdesk.kernel import Refused, Run, current_step, query, target, workflow


class Quote(BaseModel):
    part: str
    cents: int


class Order(BaseModel):
    quotes: list[Quote]
    total_cents: int


@query(version=1)
async def quote(part: str) -> Quote:
    prices = json.loads(await asyncio.to_thread(Path("prices.json").read_bytes))
    if part not in prices:
        raise Refused(f"nobody sells {part}")
    return Quote(part=part, cents=prices[part])


@target(guarantee="keyed")
async def place_order(order: Order) -> str:
    # The file is named by the key, so a repeat of this send cannot make a second order.
    file = Path(f"order-{current_step().key[:12]}.json")
    await asyncio.to_thread(file.write_text, order.model_dump_json())
    return file.name


@workflow("restock", version=1)
async def restock(run: Run, parts: list[str]) -> str:
    quotes = await run.map(quote, parts)
    order = Order(quotes=quotes, total_cents=sum(each.cents for each in quotes))
    if not await run.ask("Place this order?", about=order):
        return "not ordered"
    return await run.publish(place_order, order)
