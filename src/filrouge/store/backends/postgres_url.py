"""Reads a PostgreSQL URL, and keeps its password out of everything that may be shown."""

from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from pydantic import SecretStr

from filrouge.errors import InvalidInput, StoreUnavailable

POOL_SIZE = 10
CONNECT_SECONDS = 5


def _split(url: str) -> tuple[SplitResult, dict[str, str]] | None:
    """None if malformed. A stray @ or # means that a password may have been cut in two."""
    try:
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        for host in parts.netloc.rpartition("@")[2].split(","):
            _ = urlsplit(f"//{host}").port
    except ValueError:  # its message may quote the password
        return None
    others = [value for name, value in options.items() if name not in ("user", "password")]
    if parts.netloc.count("@") > 1 or "#" in url or "@" in "".join([parts.path, *options, *others]):
        return None
    return parts, options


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
        parts, options = split
        self.pool_size = int(_take_number(options, "pool_size", POOL_SIZE, least=1))
        self.connect_seconds = _take_number(options, "connect_timeout", 0, 0) or CONNECT_SECONDS
        if "ssl" in options:  # SQLAlchemy's name for it, so ADK's URLs have it
            options["sslmode"] = options.pop("ssl")
        self.dsn = SecretStr(f"postgresql://{parts.netloc}{parts.path}?{urlencode(options)}")
        self.label = f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"
        password = parts.password or ""
        secrets = password, unquote(password), options.get("password"), options.get("sslpassword")
        self._secrets = [SecretStr(secret) for secret in secrets if secret]

    def unavailable(self, error: BaseException, advice: str = "") -> StoreUnavailable:
        cause = str(error) or ("no answer" if isinstance(error, TimeoutError) else repr(error))
        for secret in self._secrets:
            cause = cause.replace(secret.get_secret_value(), "***")
        cause = " ".join(cause.split()).rstrip(".")
        return StoreUnavailable(f"Cannot use the store at {self.label}: {cause}. {advice}".strip())
