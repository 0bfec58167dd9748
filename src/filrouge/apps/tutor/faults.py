"""Why one question cannot be used, in both languages."""

from pydantic import ValidationError


class Faulty(ValueError):
    """The fault of one question. The rest of its file is still read."""

    def __init__(self, english: str, french: str) -> None:
        super().__init__(english)
        self.words = (english, french)


def words_of(error: ValueError) -> tuple[str, str]:
    """The reason in English and in French, even from within a model's validation."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        return cause.words if isinstance(cause, Faulty) else (first["msg"], first["msg"])
    return error.words if isinstance(error, Faulty) else (str(error), str(error))
