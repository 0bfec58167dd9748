"""What the model is told of a call whose writes were refused."""

from typing import Any

from filrouge.errors import StateConflict


def conflict_result(tool: str, conflict: StateConflict) -> dict[str, Any]:
    return {
        "error": f"{tool} ran, but its changes to the state were not saved, because "
        f"{conflict.key!r} was changed by {conflict.writer}. Whatever it did outside the state, "
        "such as a payment or a message, may already have happened. If doing that again is "
        "harmless, retry with exactly the same arguments. Otherwise tell the user.",
        "code": "state_conflict",
        "ran": True,
    }


def void_result(key: str, *, began: bool = False) -> dict[str, Any]:
    outcome = (
        "The tool began, and was stopped when it read that key: it saved nothing, but what it "
        "did before that outside the state has happened."
        if began
        else "Nothing was done."
    )
    return {
        "error": f"The approval is void: {key!r} has changed since it was requested. "
        f"{outcome} Show the user the current state and ask again.",
        "code": "approval_void",
    } | ({"ran": True} if began else {})
