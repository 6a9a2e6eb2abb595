"""Keeps fetches off private networks, by checking the very address that is connected to."""

import asyncio
import re
import socket
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpcore

from activities.web.response import unavailable
from briefing.failure import ErrorClass, StepError
from briefing.phrases import Phrase

_SECONDS_BEFORE_NEXT_ADDRESS = 4

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` admits these in some supported versions of Python.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20")))
_PRIVATE_NAME = re.compile(
    r"^[^.]*$|\.(?:\d+|0x\w+|localhost|localdomain|local|internal|intranet|lan|home|corp|private|svc|arpa)$"
)


def is_public(literal: str) -> bool:
    """Whether an IP address is a host on the open internet."""
    address = ip_address(literal)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _IPV6_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)


def looks_private(host: str) -> bool:
    """By its spelling alone, with no look-up."""
    try:
        return not is_public(host)
    except ValueError:
        return bool(_PRIVATE_NAME.search(host.rstrip(".")))


class GuardedNetwork(httpcore.AnyIOBackend):
    """Resolves a name once and connects by number, so that a second DNS answer cannot swap the address."""

    def __init__(self, resolver: Executor, *, allow_private: bool) -> None:
        self._resolver = resolver
        self._allow_private = allow_private

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109 (httpcore's signature)
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        found = await self._resolve(host, port)
        allowed = [address for address in found if self._allow_private or is_public(address)]
        if not allowed:
            raise _not_public(host, found[0])
        for address in allowed[:-1]:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await super().connect_tcp(address, port, _SECONDS_BEFORE_NEXT_ADDRESS)
        return await super().connect_tcp(allowed[-1], port, timeout)

    async def may_use_proxy(self, host: str) -> bool:
        """False for this machine, which a proxy would take for its own. Raises for what the guard forbids.

        A proxy looks the name up for itself and may choose any address, so here all of them have to be public.
        """
        name = host.rstrip(".")
        try:
            found = await self._resolve(host, 0)
        except StepError:
            # Behind a proxy there is often no DNS for the outside, which leaves only the name to judge by.
            if not self._allow_private and _PRIVATE_NAME.search(name):
                raise _not_public(host, host) from None
            return not name.endswith(".localhost")
        if not self._allow_private and (private := [address for address in found if not is_public(address)]):
            raise _not_public(host, private[0])
        return not any(ip_address(address).is_loopback for address in found)

    async def _resolve(self, host: str, port: int) -> list[str]:
        try:
            answers = await asyncio.get_running_loop().run_in_executor(
                self._resolver, socket.getaddrinfo, host.encode(), port, socket.AF_UNSPEC, socket.SOCK_STREAM
            )
        except OSError as error:
            raise unavailable(Phrase("the name {host} was not found ({error})", host, error.strerror)) from error
        # IPv4 goes first: where it is missing it fails at once, whereas broken IPv6 tends to hang.
        answers.sort(key=lambda answer: answer[0] != socket.AF_INET)
        return list(dict.fromkeys(str(answer[4][0]) for answer in answers))


def _not_public(host: str, address: str) -> StepError:
    named = host if host == address else f"{host} ({address})"
    return StepError(
        ErrorClass.POLICY_VIOLATION,
        Phrase("{named} is not a public address; set allow_private_hosts: true in the policy to read from it", named),
    )
