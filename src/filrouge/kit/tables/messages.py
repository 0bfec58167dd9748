"""What a reader tells the user, in both languages, with the options that change it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from filrouge.errors import InvalidInput


@dataclass(frozen=True)
class Message:
    """A cause, which names no flag, and the flags that settle it, which a page shows as fields."""

    english: str
    french: str
    flags: tuple[str, ...] = ()  # such as "--decimal point" or "--header-row"

    def cause(self, lang: str) -> str:
        return self.french if lang == "fr" else self.english

    def told(self, lang: str) -> str:
        """The cause and its advice, for a terminal."""
        if not self.flags:
            return self.cause(lang)
        lead, between = ("Voir ", " ou ") if lang == "fr" else ("See ", " or ")
        return f"{self.cause(lang)} {lead}{between.join(self.flags)}."

    def as_json(self, lang: str) -> dict[str, Any]:
        options = dict.fromkeys(flag.split()[0][2:].replace("-", "_") for flag in self.flags)
        return {"text": self.told(lang), "cause": self.cause(lang), "options": list(options)}


class Unreadable(InvalidInput):
    """The refusal of a file. `account` is what was understood of it until then, if anything."""

    account: Any = None

    def __init__(self, english: str, french: str = "", *flags: str) -> None:
        self.message = Message(english, french or english, flags)
        super().__init__(self.message.told("en"))


def told(error: Exception, lang: str) -> str:
    """An error's text, in the user's language if it has one."""
    return error.message.told(lang) if isinstance(error, Unreadable) else str(error)


def listed(names: Iterable[str], most: int = 30) -> str:
    """Names from a file, quoted and cut to fit in a sentence."""
    shown = [repr(name[:40]) for name in names if name]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most)) or "–"


def empty(name: str) -> Unreadable:
    return Unreadable(f"{name} is empty.", f"{name} est vide.")
