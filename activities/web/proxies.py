"""The proxy that the environment names for an address."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from activities.web.response import refused


def names_a_proxy(address: httpx.URL) -> bool:
    settings = getproxies_environment()
    return (address.scheme in settings or "all" in settings) and not _is_exempt(address, settings)


def proxy_for(address: httpx.URL) -> httpx.URL:
    settings = getproxies_environment()
    scheme = address.scheme if address.scheme in settings else "all"
    given = settings[scheme].strip()
    with suppress(httpx.InvalidURL):
        proxy = httpx.URL(given if "://" in given else f"http://{given}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    # The value is not repeated, as it may hold a password.
    raise refused(f"{scheme.upper()}_PROXY should be the address of an http:// or https:// proxy")


def _is_exempt(address: httpx.URL, settings: dict[str, str]) -> bool:
    entries = [entry.strip().removeprefix("*.") for entry in settings.get("no", "").split(",")]
    for entry in entries:
        with suppress(ValueError):  # The standard library knows names, but not blocks such as 10.0.0.0/8.
            if entry == "*" or ip_address(address.host) in ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass_environment(address.netloc.decode(), {"no": ",".join(entries)}))
