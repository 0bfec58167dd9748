import random

import pytest
from google.adk.events import Event
from google.adk.events.event_actions import EventCompaction
from google.adk.flows.llm_flows.context import _contents
from google.genai import types

from filrouge.adk.history_copies import _plain_dialogue, quick_history_copies


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_the_quick_copy_of_a_history_is_adks_own(keeps_ids):
    calls = [{"id": name, "name": "tool"} for name in ("adk-1", "theirs")]
    contents = [
        types.UserContent(["Look", types.Part.from_bytes(data=b"1", mime_type="image/png")]),
        types.ModelContent([types.Part(function_call=call) for call in calls]),
        types.Content(role="user", parts=[types.Part(function_response=call) for call in calls]),
    ]
    events = [Event(author="a" if n else "user", content=each) for n, each in enumerate(contents)]
    before = [event.model_dump() for event in events]

    def request():
        return _contents._get_contents(None, events, "a", preserve_function_call_ids=keeps_ids)

    with quick_history_copies():
        ours = request()
    assert ours == request()
    for mine, theirs in zip(ours, request(), strict=True):
        assert mine.model_dump(exclude_unset=True) == theirs.model_dump(exclude_unset=True)
    assert ours[1].parts[0].function_call.id == ("adk-1" if keeps_ids else None)
    for content in ours:
        content.parts[0].text = "changed"
        content.parts.clear()
    assert [event.model_dump() for event in events] == before


def a_history(rng):
    """A plain dialogue, in which a few things may then be changed."""
    events = []

    def say(author, role, parts):
        content = types.Content(role=role, parts=parts)
        events.append(Event(author=author, invocation_id=f"e{turn}", content=content))

    for turn in range(rng.randint(1, 3)):  # noqa: B007
        say("user", "user", [{"text": "Hello"}])
        for _ in range(rng.randint(0, 2)):
            ids = rng.choices(["adk-1", "adk-2", "3"], k=rng.randint(1, 2))
            calls = [{"id": name, "name": "tool"} for name in ids]
            say("a", "model", [{"function_call": call} for call in calls])
            results = [call | {"response": {"at": len(events)}} for call in calls]
            say("a", "user", [{"function_response": result} for result in results])
        say("a", "model", [{"text": "Done"}])
    for _ in range(rng.randint(0, 2)):
        disturb(rng, events, rng.choice(events))
    return events


def disturb(rng, events, event):
    other, part = rng.choice(events), rng.choice(event.content.parts)
    call = part.function_call or part.function_response or types.FunctionCall()
    summary = EventCompaction(
        start_timestamp=0, end_timestamp=event.timestamp, compacted_content=other.content
    )
    changes = [
        (event, "author", rng.choice(["user", "a", "b"])),
        (event, "branch", rng.choice(["a", "b", "a.tool@3"])),
        (event, "isolation_scope", "3"),
        (event, "live_session_id", "live"),
        (event, "long_running_tool_ids", {"3"}),
        (event.node_info, "path", "w@1/a@1"),
        (event.actions, "rewind_before_invocation_id", "e1"),
        (event.actions, "compaction", summary),
        (event.content, "role", None),
        (event.content, "parts", event.content.parts + other.content.parts),
        (part, "thought", True),
        (part, "text", ""),
        (call, "id", rng.choice([None, "3", "4"])),
        (call, "name", rng.choice(["adk_request_confirmation", "adk_request_credential", None])),
    ]
    if rng.random() < 0.8:
        setattr(*rng.choice(changes))
    elif rng.random() < 0.5:
        events.insert(rng.randrange(len(events)), event.model_copy(deep=True))
    else:
        events.remove(event)


def test_a_history_is_taken_as_it_is_only_where_adk_would_do_the_same():
    plain = 0
    for seed in range(1500):
        events = a_history(rng := random.Random(seed))
        arguments = rng.choice([None, "a"]), events, "a"
        options = {
            "preserve_function_call_ids": rng.random() < 0.5,
            "node_path": rng.choice([None, "a@1"]),
            "is_single_turn": rng.random() < 0.1,
            "isolation_scope": "3" if rng.random() < 0.1 else None,
        }
        if _plain_dialogue(events, "a"):
            plain += 1
            with quick_history_copies():
                ours = _contents._get_contents(*arguments, **options)
            assert ours == _contents._get_contents(*arguments, **options), seed
    assert 500 < plain < 1000
