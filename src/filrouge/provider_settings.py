"""Which provider, model, address and key the option, the environment and `.env` ask for."""

import hashlib
import io
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from charset_normalizer import from_bytes
from dotenv import dotenv_values

from filrouge.errors import InvalidInput, ModelUnavailable

NO_MODEL = (
    "No model is configured. Set GOOGLE_API_KEY or OPENAI_API_KEY, or MODEL (such as "
    "ollama/qwen3), in the environment or in .env."
)


@dataclass(frozen=True)
class Provider:
    base_url: str | None = None
    model: str | None = None
    needs_key: bool = False


# In order of preference, when several are configured and none is named.
PROVIDERS = {
    "gemini": Provider(model="gemini-3.5-flash", needs_key=True),
    "openai": Provider("https://api.openai.com/v1", "gpt-5.4-mini", needs_key=True),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openrouter/auto", needs_key=True),
    "vllm": Provider("http://localhost:8000/v1"),
    "ollama": Provider("http://localhost:11434/v1"),
    "lmstudio": Provider("http://localhost:1234/v1"),
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_ALIASES = {"google": "gemini", "lm_studio": "lmstudio", "ollama_chat": "ollama"}
# Google's own tools prefer GOOGLE_API_KEY to GEMINI_API_KEY.
_PREFIXES = {"gemini": ("GOOGLE", "GEMINI"), "lmstudio": ("LMSTUDIO", "LM_STUDIO")}


@dataclass(frozen=True)
class Choice:
    """A provider (`litellm` for those that only LiteLLM knows) and how to reach it."""

    provider: str
    model: str
    """Empty for the one model that the server lists."""
    base_url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    vertex: bool = False

    @property
    def prefix(self) -> str:
        return _prefixes(self.provider)[0]

    @property
    def address(self) -> str | None:
        """The base URL, fit to show: it has no password or query."""
        url = urlsplit(self.base_url or "")
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" if url.netloc else None

    @property
    def is_openai(self) -> bool:
        """True for OpenAI's own servers, regional ones included."""
        return f".{urlsplit(self.base_url or '').hostname}".endswith(".api.openai.com")

    @property
    def origin(self) -> str:
        """A tag for this model and account, which alone can read their encrypted reasoning."""
        return hashlib.sha256(f"{self.model} {self.api_key}".encode()).hexdigest()[:6]


def read_env_file(path: Path) -> dict[str, str]:
    """The non-empty values of a `.env` file, also as Notepad or PowerShell save it."""
    if not path.is_file() or _is_true(os.environ.get("PYTHON_DOTENV_DISABLED")):
        return {}
    # Keys look like noise, so no text is too chaotic. Latin-1 reads any bytes.
    found = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf).best()
    # PowerShell's >> adds UTF-16 to a file in any encoding, and other shells add bytes to its own.
    text = str(found or "").replace("\0", "").removeprefix("\xff\xfe")
    return {name: value for name, value in dotenv_values(stream=io.StringIO(text)).items() if value}


def export_env_file(path: Path) -> None:
    """For code that reads its own settings from the environment. What is set already wins."""
    for name, value in read_env_file(path).items():
        os.environ.setdefault(name, value)


def read_settings() -> dict[str, str]:
    """The environment, over the working folder's `.env`."""
    merged = read_env_file(Path(".env")) | dict(os.environ)
    return {name: value.strip() for name, value in merged.items() if value.strip()}


def choose(spec: str | None, settings: Mapping[str, str]) -> Choice | None:
    """`spec`, else MODEL, else ACTIVE_PROVIDER, else the first provider that is configured."""
    spec = (spec or "").strip() or settings.get("MODEL", "")
    active = _canonical(settings.get("ACTIVE_PROVIDER", ""))
    if (spec or active).lower() == "none":
        return None
    if not spec:
        provider = active or _first_configured(settings)
        return _settle(provider, "", settings) if provider else None
    if spec.lower().startswith(("http://", "https://")):
        # No key: one meant for a provider must not go to another address.
        address, _, model = spec.partition("#")
        return Choice("custom", model, _base_url(address, "The model's URL"))
    return _settle(*_split(spec, active, settings), settings)


def _split(spec: str, active: str, settings: Mapping[str, str]) -> tuple[str, str]:
    """The provider and the model that `spec` names."""
    head, slash, rest = spec.partition("/")
    provider = _canonical(head)
    if provider in PROVIDERS or provider == "litellm" or _get(settings, provider, "BASE_URL"):
        # OpenRouter's own names look like "openai/gpt-5.4-mini".
        if active == "openrouter" and rest and provider in ("gemini", "openai"):
            return active, spec
        return provider, rest
    if not slash and spec.startswith("gemini-") and active in ("", *PROVIDERS):
        return "gemini", spec
    if active not in ("", "none", "gemini"):
        return active, spec
    if slash:
        return "litellm", spec
    if re.match(r"gpt-(?!oss)|o\d", spec):
        return "openai", spec
    if configured := "gemini" if active == "gemini" else _first_configured(settings):
        return configured, spec
    raise InvalidInput(
        f"No provider is known for the model {spec!r}. Write PROVIDER/MODEL, such as "
        f"ollama/{spec}; the providers are {', '.join(PROVIDERS)}."
    )


def _settle(provider: str, model: str, settings: Mapping[str, str]) -> Choice:
    prefix = _prefixes(provider)[0]
    known = PROVIDERS.get(provider, Provider())
    url = _get(settings, provider, "BASE_URL")
    key = _get(settings, provider, "API_KEY")
    model = model or _get(settings, provider, "MODEL") or known.model or ""
    if provider not in PROVIDERS and not (url and provider != "litellm"):
        if not model:
            raise InvalidInput(
                f"Unknown provider {provider!r}. Use one of {', '.join(PROVIDERS)}; or set "
                f"{prefix}_BASE_URL for an OpenAI-compatible server, or {prefix}_MODEL for LiteLLM."
            )
        return Choice("litellm", model if provider == "litellm" else f"{provider}/{model}")
    if provider == "openrouter" and "/" not in model:
        model = f"openrouter/{model}"
    vertex = provider == "gemini" and _uses_vertex(settings)
    own_server = provider != "gemini" and url is not None
    if known.needs_key and not (key or vertex or own_server):
        raise ModelUnavailable(
            f"The model {model} needs a key: set {prefix}_API_KEY in the environment or in .env."
        )
    if key and not re.fullmatch(r"[ -~]+", key):
        raise InvalidInput(f"{prefix}_API_KEY has a character that no key has. Copy it again.")
    if url and provider != "gemini":
        url = _base_url(url, f"{prefix}_BASE_URL")
    return Choice(provider, model, url or known.base_url, key, vertex)


def _base_url(url: str, source: str) -> str:
    """People paste the server's root, or the whole endpoint, as often as the base."""
    url = url.rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InvalidInput(f"{source} must look like http://localhost:8000/v1.")
    return url if parts.path else f"{url}/v1"


def _first_configured(settings: Mapping[str, str]) -> str:
    if _uses_vertex(settings):
        return "gemini"
    for name, provider in PROVIDERS.items():
        if provider.needs_key:
            signs = ["API_KEY"] if name == "gemini" else ["API_KEY", "BASE_URL"]
        else:
            signs = ["API_KEY", "BASE_URL", "MODEL"]
        if any(_get(settings, name, sign) for sign in signs):
            return name
    return ""


def _uses_vertex(settings: Mapping[str, str]) -> bool:
    newer = settings.get("GOOGLE_GENAI_USE_ENTERPRISE")
    return _is_true(newer or settings.get("GOOGLE_GENAI_USE_VERTEXAI"))


def _is_true(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true", "yes")


def _canonical(name: str) -> str:
    name = re.sub(r"[- ]", "_", name.lower())
    return _ALIASES.get(name, name)


def _prefixes(provider: str) -> tuple[str, ...]:
    return _PREFIXES.get(provider, (provider.upper(),))


def _get(settings: Mapping[str, str], provider: str, suffix: str) -> str | None:
    values = (settings.get(f"{prefix}_{suffix}") for prefix in _prefixes(provider))
    return next(filter(None, values), None)
