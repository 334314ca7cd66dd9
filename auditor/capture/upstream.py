"""Where a provider's calls went before the relay, and how the agent is pointed at the relay instead."""

import os
import socket
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from auditor.capture.call import provider_at
from auditor.errors import AuditorError

LOOPBACK = "127.0.0.1"
RELAYS_VARIABLE = "AUDITOR_RELAYS"

_PROVIDERS = {
    "OPENAI_BASE_URL": ("openai", "https://api.openai.com/v1"),
    "ANTHROPIC_BASE_URL": ("anthropic", "https://api.anthropic.com"),
}


@dataclass(frozen=True)
class Route:
    """A port on loopback that stands in for one upstream host."""

    variable: str
    provider: str
    upstream: SplitResult
    listener: socket.socket

    @property
    def origin(self) -> str:
        return f"{self.upstream.scheme}://{self.upstream.netloc.rpartition('@')[2]}"

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.listener.getsockname()[1]}"

    @property
    def base_url(self) -> str:
        """A password or query in the URL stays the agent's to send. Any local user can reach the relay."""
        user, at, _ = self.upstream.netloc.rpartition("@")
        return self.upstream._replace(scheme="http", netloc=f"{user}{at}{self.address}").geturl()

    def proxy(self) -> str | None:
        proxies = urllib.request.getproxies()
        proxy = proxies.get(self.upstream.scheme) or proxies.get("all")
        if not proxy or urllib.request.proxy_bypass(urlsplit(self.origin).netloc):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"


def _checked(variable: str, text: str) -> SplitResult:
    try:
        url = urlsplit(text.strip())
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    # The value is not shown, since it may hold a password.
    raise AuditorError(f"{variable} is no http or https URL", remedy="Correct it, or unset it. Nothing was run.")


def open_routes(environment: Mapping[str, str]) -> list[Route]:
    urls = {name: _checked(name, environment.get(name) or default) for name, (_, default) in _PROVIDERS.items()}
    return [
        Route(
            name, provider_at(url.hostname, _PROVIDERS[name][0]), url, socket.create_server((LOOPBACK, 0), backlog=1024)
        )
        for name, url in urls.items()
    ]


def relay_variables(routes: Sequence[Route]) -> dict[str, str]:
    variables = {route.variable: route.base_url for route in routes}
    variables[RELAYS_VARIABLE] = ",".join(route.address for route in routes)
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if urllib.request.getproxies() and direct != "*":
        # A proxy can't reach our loopback. The relay uses the proxy in the agent's place.
        variables["no_proxy"] = variables["NO_PROXY"] = f"{direct},{LOOPBACK}" if direct else LOOPBACK
    return variables
