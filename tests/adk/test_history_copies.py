import pytest
from google.adk.events import Event
from google.adk.flows.llm_flows.context import _contents
from google.genai import types

from filrouge.adk.history_copies import quick_history_copies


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
