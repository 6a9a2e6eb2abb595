"""What the standard OTEL_* variables ask for, and a worker's exports. The SDK is imported only if they ask."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from store.database import Database

Signal = Literal["traces", "metrics", "logs"]
SIGNALS: tuple[Signal, ...] = ("traces", "metrics", "logs")

_TRANSPORTS = {"http/protobuf": "http", "grpc": "grpc"}


@asynccontextmanager
async def exporting(database: Database) -> AsyncIterator[None]:
    if not is_exported(*SIGNALS):
        yield
        return
    from activities.telemetry import milestones, providers

    async with providers.flushed_at_exit(), milestones.watching(database):
        yield


def is_exported(*signals: Signal) -> bool:
    """Whether a variable asks for any of them."""
    if _setting("OTEL_SDK_DISABLED") == "true":
        return False
    return any(_exporter_of(signal) != "none" for signal in signals)


def transport_of(signal: Signal) -> str:
    """`http` or `grpc`. The exporters read their other variables for themselves. No message repeats an address."""
    endpoint, protocol = _most_specific(signal, "ENDPOINT"), _most_specific(signal, "PROTOCOL")
    if _exporter_of(signal) != "otlp":
        raise ValueError(f"OTEL_{signal.upper()}_EXPORTER should be otlp or none")
    if not (transport := _TRANSPORTS.get(_setting(protocol) or "http/protobuf")):
        raise ValueError(f"{protocol} should be {' or '.join(_TRANSPORTS)}")
    address = _setting(endpoint)
    if transport == "http" and address and not address.startswith(("http://", "https://")):
        raise ValueError(f"{endpoint} should start with http:// or https://")
    return transport


def _exporter_of(signal: Signal) -> str:
    default = "otlp" if _setting(_most_specific(signal, "ENDPOINT")) else "none"
    return _setting(f"OTEL_{signal.upper()}_EXPORTER") or default


def _most_specific(signal: Signal, key: str) -> str:
    own = f"OTEL_EXPORTER_OTLP_{signal.upper()}_{key}"
    return own if _setting(own) else f"OTEL_EXPORTER_OTLP_{key}"


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
