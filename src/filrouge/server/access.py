"""Where a request may come from, who sent it, and how often they may."""

import ipaddress
import math
import re
import time
from collections import OrderedDict

from starlette.datastructures import Headers

from filrouge.errors import InvalidInput
from filrouge.server import tokens
from filrouge.server.config import Config
from filrouge.server.refusals import Refusal, forbidden, too_many
from filrouge.server.tokens import Identity
from filrouge.store import Store

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := _address(name)) and address.is_loopback)


def host_name(host: str) -> str | None:
    found = _HOST.fullmatch(host.lower())
    return found and (found[1] or found[2])


class Access:
    """The checks on a request's origin, its caller and their rate."""

    def __init__(self, config: Config, store: Store) -> None:
        self._config, self._store = config, store
        self._hosts = {host_name(host) for host in (config.host, *config.allowed_hosts)} - {None}
        self._proxies = [ipaddress.ip_network(net, strict=False) for net in config.trusted_proxies]
        # For each user, when their allowance will be whole again; least recently seen first.
        self._refilled_at: OrderedDict[str, float] = OrderedDict()

    def check_source(self, headers: Headers) -> None:
        """Stop DNS rebinding, and other sites' pages."""
        host = ",".join(headers.getlist("host")).lower()
        name = host_name(host) or ""
        # Rebinding needs a name, so a server on the network may be reached by its addresses.
        by_address = _address(name) and not is_loopback(self._config.host)
        if not (name in self._hosts or is_loopback(name) or by_address):
            raise forbidden(f"This server is not known as {host!r:.80}. See --allow-host.")
        own = (f"http://{host}", f"https://{host}", *self._config.allowed_origins)
        for origin in headers.getlist("origin"):
            if origin.lower() not in own:
                raise forbidden(f"Pages from {origin!r:.80} are refused. See --allow-origin.")

    async def identify(self, headers: Headers, peer: str) -> Identity:
        if (name := self._config.identity_header) and name in headers and self._trusts(peer):
            return _vouched_for(headers.getlist(name))
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorized("Send a token, as `Authorization: Bearer TOKEN`.")
        if identity := await tokens.identify(self._store, secret.strip()):
            return identity
        raise _unauthorized("This token is unknown or has been revoked.")

    def _trusts(self, peer: str) -> bool:
        address = _address(peer)
        return address is not None and any(address in network for network in self._proxies)

    def count_request(self, who: Identity) -> None:
        """A minute's allowance may be spent at once, and comes back evenly."""
        if who.admin:
            return
        rate, now = self._config.limits.requests_per_minute, time.monotonic()
        while self._refilled_at and next(iter(self._refilled_at.values())) < now:
            self._refilled_at.popitem(last=False)
        refilled_at = max(self._refilled_at.get(who.user, now), now) + 60 / rate
        if (wait := refilled_at - now - 60) > 1e-6:
            detail = f"The limit is {rate} requests a minute."
            raise too_many("rate_limited", detail, math.ceil(wait))
        self._refilled_at[who.user] = refilled_at
        self._refilled_at.move_to_end(who.user)


def _unauthorized(detail: str) -> Refusal:
    return Refusal(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _vouched_for(values: list[str]) -> Identity:
    try:
        (value,) = values  # a second one would be the client's own
        return Identity(tokens.check_user(value.encode("latin-1").decode()))
    except (ValueError, InvalidInput):
        raise _unauthorized("The proxy must send one user id, in UTF-8 and with no /.") from None
