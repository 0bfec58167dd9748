"""What the tutor remembers. The learner can read all of it, so no expected answer is here."""

from datetime import datetime

from pydantic import BaseModel, TypeAdapter, ValidationError

from filrouge import Key
from filrouge.apps.tutor.rules import Progress
from filrouge.errors import InvalidState


class OpenQuestion(BaseModel):
    """A bank question that waits for its answer."""

    id: str
    ticket: str
    theme: str
    level: int
    asked_in: str
    # The notion that was due, if this is a review.
    reviews: str | None = None
    # See `Question.layout`.
    layout: list[str] = []
    # A card whose answer has been shown, and what the learner had typed.
    revealed: bool = False
    given: str = ""


class LastAnswer(BaseModel):
    """The bank question that was last answered, for a "why?". `given` is empty if nothing was."""

    id: str
    given: str
    correct: bool


PROGRESS = Key("user:progress", dict[str, Progress], default={})
MISSED_WORDS = Key("user:missed_words", list[str], default=[])
# An answer spends its question's ticket. These are the user's, not the conversation's, so that
# a rewind or a fork cannot bring back a question whose answer has been shown.
TICKETS = Key("user:tickets", list[str], default=[])
# The language that the learner last asked for.
CHOSEN_LANG = Key("user:lang", str, default="")

QUESTION = Key("question", OpenQuestion | None, default=None)
THEME = Key("theme", str, default="")
LANG = Key("lang", str, default="")
# When each question was skipped.
SKIPPED = Key("skipped", dict[str, datetime], default={})
# The title that the tutor gave to the conversation.
TITLE = Key("title", str, default="")
# The invocation in which an answer was last counted: a message answers one question.
COUNTED_IN = Key("counted_in", str, default="")
LAST_ANSWER = Key("last_answer", LastAnswer | None, default=None)
# An open question that the model wrote, and that waits for its answer.
MODEL_QUESTION = Key("model_question", str, default="")
MODEL_FAILED_AT = Key("model_failed_at", datetime | None, default=None)
# When it last let a learner who had asked it something wait in vain.
MODEL_HUNG_AT = Key("model_hung_at", datetime | None, default=None)
# Set from the first turn that Python leads.
GREETED = Key("greeted", bool, default=False)

_BY_THEME = TypeAdapter(dict[str, Progress])


def stored_progress(user: str, value: object) -> dict[str, Progress]:
    """A `user:progress` that was read from the store, outside any conversation."""
    try:
        return _BY_THEME.validate_python(value or {})
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise InvalidState(f"State key {PROGRESS.name!r} of {user!r}: {reason}.") from None
