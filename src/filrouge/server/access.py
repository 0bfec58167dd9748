"""Where a request may come from, and who sent it."""

import inspect
import ipaddress
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Scope

from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.server import tokens
from filrouge.server.config import ANY_HOST, Config, ip_address, is_loopback
from filrouge.server.identity import Identity, check_user
from filrouge.server.refusals import Refusal, forbidden, unauthorized
from filrouge.store import Store

Named = Identity | str | None
Identify = Callable[[Request], Named | Awaitable[Named]]

HOST_SCOPE = "filrouge.host_scope"  # the request as the host application handed it over
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")


def host_name(host: str) -> str | None:
    found = _HOST.fullmatch(host.lower())
    return found and (found[1] or found[2])


class Access:
    """The checks on a request's origin and on its caller."""

    def __init__(self, config: Config, store: Store, identify: Identify | None = None) -> None:
        self._config, self._store, self._identify = config, store, identify
        self._hosts = {host_name(host) for host in (config.host, *config.allowed_hosts)} - {None}
        self._proxies = [ipaddress.ip_network(net, strict=False) for net in config.trusted_proxies]
        self._issuer = None
        if config.openid:
            from filrouge.server.openid import Issuer  # its cryptography is slow to import

            self._issuer = Issuer(config.openid)

    def check_source(self, headers: Headers) -> None:
        """Stop DNS rebinding, and other sites' pages."""
        host = ",".join(headers.getlist("host")).lower()
        if not self._is_known_as(host_name(host) or ""):
            raise forbidden(f"This server is not known as {host!r:.80}. See --allow-host.")
        own = (f"http://{host}", f"https://{host}", *self._config.allowed_origins)
        for origin in headers.getlist("origin"):
            if origin.lower() not in own:
                raise forbidden(f"Pages from {origin!r:.80} are not among the allowed origins.")

    def _is_known_as(self, name: str) -> bool:
        if ANY_HOST in self._config.allowed_hosts or name in self._hosts or is_loopback(name):
            return True
        # Rebinding needs a name, so a server on the network may be reached by its addresses.
        return ip_address(name) is not None and not is_loopback(self._config.host)

    async def identify(self, scope: Scope) -> Identity:
        if self._identify:
            return await _named_by_host(self._identify, Request(scope[HOST_SCOPE]))
        headers, (peer, _) = Headers(scope=scope), scope.get("client") or ("", 0)
        if (name := self._config.identity_header) and name in headers and self._trusts(peer):
            return self._with_role(self._named_by_proxy(headers, name))
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise unauthorized("Send a token, as `Authorization: Bearer TOKEN`.")
        if self._issuer and secret.count(".") == 2:
            return self._with_role(await self._issuer.identify(secret.strip()))
        return await tokens.identify(self._store, secret.strip())

    def _with_role(self, who: Identity) -> Identity:
        return replace(who, admin=True) if who.user in self._config.admins else who

    def _trusts(self, peer: str) -> bool:
        address = ip_address(peer)
        return address is not None and any(address in network for network in self._proxies)

    def _named_by_proxy(self, headers: Headers, name: str) -> Identity:
        try:
            user = check_user(_only_value(headers, name))
        except (ValueError, InvalidInput):
            raise unauthorized("The proxy must send one user id, in UTF-8 and with no /.") from None
        groups, _, wanted = (self._config.admin_header or "").partition("=")
        try:
            return Identity(user, wanted in map(str.strip, _only_value(headers, groups).split(",")))
        except ValueError:
            return Identity(user)


def _only_value(headers: Headers, name: str) -> str:
    (value,) = headers.getlist(name)  # a second one would be the client's own
    return value.encode("latin-1").decode()


async def _named_by_host(identify: Identify, request: Request) -> Identity:
    is_async = bool(inspect.iscoroutinefunction(identify))
    named = identify(request) if is_async else await run_in_threadpool(identify, request)
    who = await named if inspect.isawaitable(named) else named
    if who is None or who == "":
        raise Refusal(401, "signed_out", "Sign in to this site first.")
    who = Identity(who) if isinstance(who, str) else who
    # An `admin` such as "false" would pass for true.
    if not (isinstance(who, Identity) and isinstance(who.admin, bool)):
        raise ConfigurationError("`identify` must give text, Identity(text, admin=bool) or None.")
    try:
        check_user(who.user)
    except InvalidInput as error:
        raise unauthorized(str(error)) from None
    return who
