"""Who sent a request."""

from dataclasses import dataclass

from filrouge.errors import InvalidInput
from filrouge.events.values import check_name


@dataclass(frozen=True)
class Identity:
    """A signed-in caller. An admin reaches every user's conversations."""

    user: str
    admin: bool = False
    back_end: bool = False
    """A program that acts for many users, so one user's rate and places do not bound it."""


def check_user(user: str) -> str:
    """A user's id is one segment of a URL's path."""
    check_name("user id", user)
    if "/" in user or user in (".", "..") or user != user.strip() or not user.isprintable():
        raise InvalidInput(
            f"The user id {user!r:.80} cannot be part of a URL: it must be printable, "
            "with no / and no space at either end."
        )
    return user
