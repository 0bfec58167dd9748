"""Reads a PostgreSQL URL, and keeps its password out of everything that may be shown."""

import re
import ssl
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import certifi
from pydantic import SecretStr

from filrouge.errors import InvalidInput, StoreUnavailable

POOL_SIZE = 10
CONNECT_SECONDS = 5


# Options of libpq, SQLAlchemy and its drivers, Prisma and providers' consoles. They tune a client
# that we do not use, and the server would refuse them as unknown settings.
_IGNORED = re.compile(
    r"keepalives(_idle|_interval|_count)?|tcp_user_timeout|load_balance_hosts|client_encoding"
    r"|ssl(compression|sni|certmode|keylogfile)|gssdelegation|(min|max)_protocol_version"
    r"|(prepared_)?statement_cache_size|max_cached_statement_lifetime|max_cacheable_statement_size"
    r"|prepare_threshold|command_timeout|async_fallback|pgbouncer|supa|workaround|uselibpqcompat"
    r"|pool_timeout|socket_timeout"
)
_SYNONYMS = {
    "ssl": "sslmode",
    "timeout": "connect_timeout",
    "connection_limit": "pool_size",
    "schema": "search_path",
    "currentSchema": "search_path",
    "fallback_application_name": "application_name",
}
_SSL_MODES = {"true": "require", "1": "require", "false": "disable", "0": "disable"}
_CERTIFICATE_ADVICE = (
    "sslmode=verify-full and channel_binding=require check the server's certificate: name its"
    " authority's file with sslrootcert."
)
_UNSUPPORTED = ("require_auth", "requirepeer", "sslcrldir", "hostaddr", "replication")


def _split(url: str) -> tuple[SplitResult, dict[str, str]] | None:
    """None if malformed. A stray @ or # means that a password may have been cut in two."""
    try:
        parts = urlsplit(url)
        pairs = parse_qsl(parts.query, keep_blank_values=True)
        for host in parts.netloc.rpartition("@")[2].split(","):
            _ = urlsplit(f"//{host}").port
    except ValueError:  # its message may quote the password
        return None
    options = dict(pairs)
    if hosts := [value for name, value in pairs if name == "host"]:  # SQLAlchemy repeats it
        options["host"] = ",".join(hosts)
    others = [value for name, value in options.items() if name not in ("user", "password")]
    if parts.netloc.count("@") > 1 or "#" in url or "@" in "".join([parts.path, *options, *others]):
        return None
    return parts, options


def _for_the_driver(given: dict[str, str]) -> dict[str, str]:
    """An option that asks for a protection is never dropped in silence."""
    options = {_SYNONYMS[name]: value for name, value in given.items() if name in _SYNONYMS}
    options |= {n: v for n, v in given.items() if n not in _SYNONYMS and not _IGNORED.fullmatch(n)}
    if options.get("search_path") == "public":  # the default, and a pooler would refuse it
        del options["search_path"]
    if mode := options.get("sslmode", "").lower():
        options["sslmode"] = _SSL_MODES.get(mode, mode)
    if options.get("sslrootcert") == "system":
        options.setdefault("sslmode", "verify-full")
    if options.pop("channel_binding", "") == "require":
        # The driver has no channel binding. Checking the certificate also proves who answers.
        options["sslmode"] = "verify-full"
        options.setdefault("sslrootcert", "system")
    if options.get("sslrootcert") == "system":
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()
    refused = ["gssencmode"] if options.pop("gssencmode", "") == "require" else []
    for name in (*refused, *(name for name in _UNSUPPORTED if name in options)):
        raise InvalidInput(f"The PostgreSQL driver, asyncpg, cannot honour the URL's {name}.")
    return options


def _take_number(options: dict[str, str], name: str, default: float, least: float) -> float:
    try:
        if least <= (number := float(options.pop(name, default))) < 10**6:
            return number
    except ValueError:
        pass
    raise InvalidInput(f"In the PostgreSQL URL, {name} must be a number, {least} or more.")


class PostgresUrl:
    """A PostgreSQL URL, with a label that can be shown because it has no password."""

    def __init__(self, url: str) -> None:
        if (split := _split(url)) is None:
            raise InvalidInput(
                "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/name,"
                " with any @ : / ? # [ ] % or accent in the password percent-encoded."
            )
        parts, options = split[0], _for_the_driver(split[1])
        self.pool_size = int(_take_number(options, "pool_size", POOL_SIZE, least=1))
        self.connect_seconds = _take_number(options, "connect_timeout", 0, 0) or CONNECT_SECONDS
        self.dsn = SecretStr(f"postgresql://{parts.netloc}{parts.path}?{urlencode(options)}")
        self.label = f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"
        password = parts.password or ""
        secrets = password, unquote(password), options.get("password"), options.get("sslpassword")
        self._secrets = [SecretStr(secret) for secret in secrets if secret]

    def unavailable(self, error: BaseException, advice: str = "") -> StoreUnavailable:
        cause = str(error) or ("no answer" if isinstance(error, TimeoutError) else repr(error))
        for secret in self._secrets:
            cause = cause.replace(secret.get_secret_value(), "***")
        if isinstance(error, ssl.SSLCertVerificationError):
            advice = advice or _CERTIFICATE_ADVICE
        cause = " ".join(cause.split()).rstrip(".")
        return StoreUnavailable(f"Cannot use the store at {self.label}: {cause}. {advice}".strip())
