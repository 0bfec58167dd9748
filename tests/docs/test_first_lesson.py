"""The newcomer's script shows what it says that it shows."""

import re
import runpy
from pathlib import Path

from filrouge.testing import ScriptedModel, call

SCRIPT = Path(__file__).parents[2] / "examples/first_lesson.py"


def answer_from_the_request(request):
    last = request.contents[-1].parts[0]
    if (last.text or "").startswith("Remember"):
        return call("dataset_profile", name="orchard.csv", rows=731, columns=9)
    return "It is orchard.csv." if "orchard" in str(request.contents) else "I do not know."


async def test_only_the_conversation_that_was_told_knows_the_dataset(capsys):
    await runpy.run_path(str(SCRIPT))["main"](ScriptedModel(respond=answer_from_the_request))
    _, lone, kept, other, forgotten = re.split(r"(?m)^\d\. ", capsys.readouterr().out)
    assert lone.endswith("I do not know.\n")
    assert "I do not know" not in kept
    assert "4 in the conversation" in kept
    assert "6 in the conversation, datasets in its state: ['orchard.csv']" in kept
    assert "Events: 0 in the conversation, datasets in its state: []" in forgotten
    for part in other, forgotten:
        assert "I do not know." in part and "orchard" not in part
