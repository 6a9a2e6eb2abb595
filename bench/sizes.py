"""How much each row does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    pages: int = 1000
    few_pages: int = 200
    """The scale row sets ten times as many against them."""
    days: int = 365
    editions: int = 1000
    few_domains: int = 20
    few_feeds: int = 20
    old_items: int = 5000
    slow_pages: int = 128
    turns: int = 3
    short_turns: int = 7


FULL = Sizes()
SMOKE = Sizes(
    pages=20,
    few_pages=8,
    days=3,
    editions=3,
    few_domains=1,
    few_feeds=2,
    old_items=200,
    slow_pages=64,
    turns=1,
    short_turns=1,
)
"""Only to see that the rows still run. Their figures mean nothing."""
