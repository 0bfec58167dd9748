"""Puts a request's history in a form that strict servers accept.

Each function works from left to right, so that a longer history starts like a shorter one and
prompt caches hit.
"""

import itertools
from typing import Any

from google.genai.types import Content, FunctionResponse, Part

from filrouge.adk.requests import is_instruction

# The key in `Part.part_metadata` of what a provider wants back with a part, such as reasoning.
KEPT = "filrouge"


def kept(part: Part) -> dict[str, Any]:
    return dict((part.part_metadata or {}).get(KEPT) or {})


def without_foreign_reasoning(contents: list[Content], origin: str) -> list[Content]:
    """Drop what other models or accounts wanted back: this one could not decrypt it."""

    def clean(part: Part) -> Part:
        if kept(part).get("origin", origin) == origin:
            return part
        others = {key: value for key, value in (part.part_metadata or {}).items() if key != KEPT}
        return part.model_copy(update={"part_metadata": others or None})

    return [Content(role=c.role, parts=[clean(part) for part in c.parts or []]) for c in contents]


def with_paired_calls(contents: list[Content]) -> list[Content]:
    """Give each call an id of its own, and one result that follows it at once.

    An id that this model did not give becomes nine letters and digits, as Mistral demands.
    """
    paired: list[Content] = []
    used: set[str | None] = {None, ""}
    numbered = (f"call{number:05}" for number in itertools.count(1))
    # For each call that waits: its id and name as stored, and the result to fill in.
    waiting: list[tuple[tuple[str | None, str | None], FunctionResponse]] = []
    for content in contents:
        parts, results = [], []
        for part in content.parts or []:
            if call := part.function_call:
                sent = call.id if kept(part) else None
                while sent in used:
                    sent = next(numbered)
                used.add(sent)
                slot = FunctionResponse(id=sent, name=call.name, response={"status": "no result"})
                waiting.append(((call.id, call.name), slot))
                results.append(Part(function_response=slot))
                call = call.model_copy(update={"id": sent})
                parts.append(part.model_copy(update={"function_call": call}))
            elif result := part.function_response:
                if answered := _take(waiting, result):
                    answered.response = result.response
                else:
                    parts.append(Part(text=f"{result.name} returned: {result.response}"))
            elif not part.thought and (part.text or part.inline_data or part.file_data):
                parts.append(part)
        if results:  # A later call with the same id or name must not take an older one's place.
            waiting = waiting[-len(results) :] + waiting[: -len(results)]
        role = "model" if content.role == "model" or results else "user"
        paired += [Content(role=role, parts=parts), Content(role="user", parts=results)]
    return [content for content in paired if content.parts]


def _take(
    waiting: list[tuple[tuple[str | None, str | None], FunctionResponse]], result: FunctionResponse
) -> FunctionResponse | None:
    places = (n for n, (call, _) in enumerate(waiting) if call == (result.id, result.name))
    place = next(places, None)
    return None if place is None else waiting.pop(place)[1]


def taking_turns(contents: list[Content]) -> list[Content]:
    """Make user and model take turns, from the user to the user or a tool's result.

    Mistral's and Gemma's chat templates refuse any other order. Neighbours of one role are
    joined, and a short message stands in for one that is missing.
    """
    turns: list[Content] = []
    for content in contents:
        parts, last = content.parts or [], turns[-1] if turns else None
        if last and _speaker(last) == _speaker(content) != "tool":
            turns[-1] = Content(role=last.role, parts=[*(last.parts or []), *parts])
            continue
        if last is None and content.role == "model":
            turns.append(_says("user", "(Earlier messages are left out.)"))
        elif last and (_speaker(last), _speaker(content)) == ("tool", "user"):
            if content is contents[-1] and is_instruction(content):
                # As a message, it would end the turn before the model has used the result.
                turns[-1] = _with_instruction(last, parts[0].text or "")
                continue
            turns.append(_says("model", "(No reply was written.)"))
        turns.append(content)
    if not turns or turns[-1].role == "model":
        turns.append(_says("user", "Continue."))
    return turns


def _speaker(content: Content) -> str | None:
    return "tool" if any(part.function_response for part in content.parts or []) else content.role


def _says(role: str, text: str) -> Content:
    return Content(role=role, parts=[Part(text=text)])


def _with_instruction(results: Content, instruction: str) -> Content:
    *others, last = results.parts or []
    result = (last.function_response or FunctionResponse()).model_copy()
    result.response = {**(result.response or {}), "system_instruction": instruction}
    return Content(role=results.role, parts=[*others, Part(function_response=result)])
