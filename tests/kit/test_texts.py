import pytest

from filrouge.kit.texts import Texts, choose_language, language_in, local_number


@pytest.mark.parametrize(
    ("option", "environment", "expected"),
    [
        (None, {"LANG": "fr_CA.UTF-8"}, "fr"),
        (None, {"LANG": "de_DE.UTF-8"}, "en"),
        (None, {"LANG": "fr_FR", "LC_ALL": "C"}, "en"),
        (None, {"LANG": "en_GB", "LC_MESSAGES": "fr_FR", "LC_ALL": ""}, "fr"),
        ("en", {"LANG": "fr_FR"}, "en"),
        ("fr", {"LANG": "C"}, "fr"),
    ],
)
def test_the_option_then_the_locale(monkeypatch, option, environment, expected):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert choose_language(option) == expected


def test_values_are_not_templates():
    texts = Texts(hello=("Hello, {key}.", "Bonjour, {key}."))
    assert texts("fr", "hello", key="{lang}") == "Bonjour, {lang}."
    assert texts("de", "hello", key="Ada") == "Hello, Ada."


@pytest.mark.parametrize(("stored", "expected"), [("en", "en"), ("de", "fr"), ([], "fr")])
def test_a_conversation_has_one_of_our_languages(stored, expected):
    assert language_in({"lang": stored}, "fr") == expected


def test_french_numbers_do_not_break_across_lines():
    assert local_number("-1,234.5 €", "fr") == "-1\xa0234,5\xa0€"
    assert local_number("-1,234.5 €", "en") == "-1,234.5 €"
