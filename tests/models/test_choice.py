import os
from pathlib import Path

import pytest

from filrouge import InvalidInput, MissingExtra, ModelUnavailable
from filrouge.models import choose_model, providers
from filrouge.provider_settings import choose, read_env_file, read_settings

OLLAMA = "http://localhost:11434/v1"
OPENAI = "https://api.openai.com/v1"
ROUTER = "https://openrouter.ai/api/v1"
FLASH = ("gemini", "gemini-3.5-flash", None)


def settings(text):
    return dict(pair.split("=", 1) for pair in text.split())


@pytest.mark.parametrize(
    ("spec", "environment", "expected"),
    [
        (None, "GOOGLE_API_KEY=k", FLASH),
        (None, "GEMINI_API_KEY=k", FLASH),
        (None, "GOOGLE_GENAI_USE_VERTEXAI=TRUE", FLASH),
        (None, "OPENAI_API_KEY=k GOOGLE_API_KEY=k", FLASH),
        (None, "OPENAI_API_KEY=k GOOGLE_GENAI_USE_VERTEXAI=0", ("openai", "gpt-5.4-mini", OPENAI)),
        (None, "OPENROUTER_API_KEY=k", ("openrouter", "openrouter/auto", ROUTER)),
        (None, "OLLAMA_MODEL=qwen3:8b", ("ollama", "qwen3:8b", OLLAMA)),
        (None, "ACTIVE_PROVIDER=Ollama GOOGLE_API_KEY=k", ("ollama", "", OLLAMA)),
        (None, "ACTIVE_PROVIDER=lm-studio", ("lmstudio", "", "http://localhost:1234/v1")),
        (None, "ACTIVE_PROVIDER=vllm MODEL=Qwen/Q", ("vllm", "Qwen/Q", "http://localhost:8000/v1")),
        (None, "ACTIVE_PROVIDER=a A_BASE_URL=http://h A_MODEL=m", ("a", "m", "http://h/v1")),
        (None, "ACTIVE_PROVIDER=groq GROQ_MODEL=m", ("litellm", "groq/m", None)),
        (None, "OPENAI_BASE_URL=http://h/v1/ OPENAI_MODEL=m", ("openai", "m", "http://h/v1")),
        (None, "MODEL=ollama/a ACTIVE_PROVIDER=gemini", ("ollama", "a", OLLAMA)),
        ("ollama/b", "MODEL=ollama/a", ("ollama", "b", OLLAMA)),
        ("gemini", "GOOGLE_API_KEY=k", FLASH),
        ("gemini-3.5-flash", "GOOGLE_API_KEY=k ACTIVE_PROVIDER=ollama", FLASH),
        ("gpt-4o", "OPENAI_API_KEY=k ACTIVE_PROVIDER=gemini", ("openai", "gpt-4o", OPENAI)),
        ("openrouter/a/b", "OPENROUTER_API_KEY=k", ("openrouter", "a/b", ROUTER)),
        ("openrouter/auto", "OPENROUTER_API_KEY=k", ("openrouter", "openrouter/auto", ROUTER)),
        (
            "openai/b",
            "OPENROUTER_API_KEY=k ACTIVE_PROVIDER=openrouter",
            ("openrouter", "openai/b", ROUTER),
        ),
        ("http://h:1/v1/chat/completions#m", "", ("custom", "m", "http://h:1/v1")),
        ("anthropic/claude", "", ("litellm", "anthropic/claude", None)),
        ("litellm/openai/x", "", ("litellm", "openai/x", None)),
    ],
)
def test_what_is_chosen(spec, environment, expected):
    choice = choose(spec, settings(environment))
    assert (choice.provider, choice.model, choice.base_url) == expected


def test_nothing_configured_or_none_gives_no_model():
    assert choose_model() is None
    os.environ["GOOGLE_API_KEY"] = "k"
    assert choose_model("none") is None


@pytest.mark.parametrize(
    ("spec", "environment", "error", "message"),
    [
        ("gemini-3.5-flash", "", ModelUnavailable, "set GOOGLE_API_KEY"),
        (None, "ACTIVE_PROVIDER=openrouter", ModelUnavailable, "set OPENROUTER_API_KEY"),
        (None, "ACTIVE_PROVIDER=olama", InvalidInput, "Unknown provider 'olama'"),
        ("qwen3", "", InvalidInput, "ollama/qwen3"),
        ("vllm", "VLLM_BASE_URL=localhost:8000", InvalidInput, "VLLM_BASE_URL must look like"),
        ("http://h:port", "", InvalidInput, "must look like"),
        (None, "OPENAI_API_KEY=“k”", InvalidInput, "OPENAI_API_KEY has a character"),
    ],
)
def test_a_wrong_setting_is_named(spec, environment, error, message):
    with pytest.raises(error, match=message):
        choose(spec, settings(environment))


def test_a_provider_of_litellm_names_the_extra(monkeypatch):
    monkeypatch.setattr(providers, "find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match=r"filrouge\[litellm\]"):
        choose_model("anthropic/claude")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_env_file_is_read_as_people_save_it(encoding):
    text = 'MODEL="ollama/a"\r\n# clé\r\nexport OLLAMA_API_KEY = k \r\nGOOGLE_API_KEY=\r\n'
    Path(".env").write_bytes(text.encode(encoding))
    assert read_env_file(Path(".env")) == {"MODEL": "ollama/a", "OLLAMA_API_KEY": "k"}
    assert choose_model().model == "a"
    assert "MODEL" not in os.environ


@pytest.mark.parametrize(
    ("raw", "value"),
    [
        (b"", None),
        (b"A=sk-$%^&*_+|~#@!`", "sk-$%^&*_+|~#@!`"),
        ("A=clé".encode(), "clé"),
        ("A=/home/rené/clé.json".encode("utf-16"), "/home/rené/clé.json"),
        (b"\xfe\xff" + "A=b".encode("utf-16-be"), "b"),
        ("A=b".encode("utf-16-le"), "b"),
        ("A=b\r\n".encode("utf-16") + b"MODEL=gemini-x\n", "b"),
        (b"# \x81\x8e\nA=b", "b"),
        ("B=é\r\n".encode() + "A=b\r\n".encode("utf-16-le"), "b"),
    ],
)
def test_an_env_file_that_is_short_or_odd(raw, value):
    Path(".env").write_bytes(raw)
    assert read_env_file(Path(".env")).get("A") == value


def test_the_environment_beats_the_env_file():
    Path(".env").write_text("MODEL=ollama/a")
    os.environ["MODEL"] = "ollama/b"
    assert read_settings()["MODEL"] == "ollama/b"


def test_the_example_file_configures_nothing_until_it_is_filled_in():
    example = (Path(__file__).parents[2] / ".env.example").read_text()
    Path(".env").write_text(example)
    assert choose_model() is None
    Path(".env").write_text(example.replace("\nOPENAI_API_KEY=", "\nOPENAI_API_KEY=k"))
    assert f"#OPENAI_MODEL={choose_model().model}\n" in example
