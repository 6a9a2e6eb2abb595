"""What the standard OTEL_* variables ask for. The exporters read the rest of them for themselves."""

import os
from typing import Literal

Signal = Literal["traces", "metrics", "logs"]
SIGNALS: tuple[Signal, ...] = ("traces", "metrics", "logs")

_TRANSPORTS = {"http/protobuf": "http", "grpc": "grpc"}


def transport_of(signal: Signal) -> str | None:
    """`http` or `grpc`, or None if the signal is not to be exported. No message repeats an address."""
    choice = f"OTEL_{signal.upper()}_EXPORTER"
    exporter = _setting(choice).lower()
    endpoint, protocol = (_most_specific(signal, key) for key in ("ENDPOINT", "PROTOCOL"))
    if _setting("OTEL_SDK_DISABLED").lower() == "true" or exporter == "none" or not (exporter or _setting(endpoint)):
        return None
    if exporter not in ("", "otlp"):
        raise ValueError(f"{choice} should be otlp or none")
    if not (transport := _TRANSPORTS.get(_setting(protocol).lower() or "http/protobuf")):
        raise ValueError(f"{protocol} should be {' or '.join(_TRANSPORTS)}")
    address = _setting(endpoint).lower()
    if transport == "http" and address and not address.startswith(("http://", "https://")):
        raise ValueError(f"{endpoint} should start with http:// or https://")
    return transport


def _most_specific(signal: Signal, key: str) -> str:
    own = f"OTEL_EXPORTER_OTLP_{signal.upper()}_{key}"
    return own if _setting(own) else f"OTEL_EXPORTER_OTLP_{key}"


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()
