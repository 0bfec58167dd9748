"""The conversation loop, through a pipe."""

import asyncio
import signal
from typing import Literal

import click
import pytest
from click.testing import CliRunner
from google.adk.agents import LlmAgent
from google.adk.events import RequestInput
from google.adk.models import LlmResponse
from google.adk.tools import FunctionTool, LongRunningFunctionTool, ToolContext
from google.adk.workflow import Workflow
from google.genai import types
from pydantic import BaseModel

from filrouge import ConversationRunner, FilrougeError, InvalidInput, ModelUnavailable, editable
from filrouge.kit.terminal import Terminal, clean, print_table, say
from filrouge.testing import call
from tests.support.agents import Hanging

HOSTILE = "[red]x[/red] :smile: \x1b]0;title\x07 \x9b2J \u202e \r\ud800"


def note(city: str, tool_context: ToolContext) -> dict:
    """Note the user's city."""
    tool_context.state["city"] = city
    return {"noted": city}


def pay(amount: int, tool_context: ToolContext) -> dict:
    """Pay."""
    tool_context.state["paid"] = amount
    return {"paid": amount} | ({"in": city} if (city := tool_context.state.get("city")) else {})


@editable("amount")
def refund(tool_context: ToolContext) -> dict:
    """Refund."""
    if answer := tool_context.tool_confirmation:
        tool_context.state["refunded"] = answer.confirmed and answer.payload["amount"]
    else:
        tool_context.request_confirmation(hint="Refund?", payload={"amount": 900})
    return {}


def export() -> None:
    """Start an export."""


def converse(lines, *replies, root=None, **options):
    """Run the loop on `lines`. The result also has the `state` at the end, and the `model`."""
    model = Hanging(*replies)
    tools = [note, refund, FunctionTool(pay, require_confirmation=True)]
    root = root or LlmAgent(
        name="guide", model=model, tools=[*tools, LongRunningFunctionTool(export)]
    )
    state = {}

    async def run():
        async with ConversationRunner(root) as conv:
            terminal = Terminal(conv, **options)

            @terminal.command("pay", "AMOUNT", "Pay with no model.")
            async def _(argument):
                if not argument.isdecimal():
                    raise InvalidInput("How much?")
                say((await terminal.call("pay", {"amount": int(argument)})).status)

            await terminal.run()
            state.update(await conv.state())

    result = CliRunner().invoke(click.command()(lambda: asyncio.run(run())), input=lines)
    result.state, result.model = state, model
    return result


def test_a_turn_shows_its_calls_its_changes_and_its_answer_once():
    result = converse("Hello\n\n", call("note", city="Lyon"), "Noted, thanks.")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[:5] == [
        "> Hello",
        '  → note(city="Lyon")',
        '  ← {"noted": "Lyon"}',
        '  city = "Lyon"',
        "guide: Noted, thanks.",
    ]
    assert result.stdout.count("Noted") == 1


def test_details_can_be_hidden():
    assert "Lyon" not in converse("Hi", call("note", city="Lyon"), "Ok", details=False).stdout


def test_state_history_and_forget():
    lines = "Hello\n/state\n/history\n/history 1\n/forget\n/state\n/history"
    result = converse(lines, call("note", city="Lyon"), "Noted.")
    state, history, last, _, *after = result.stdout.split("> /")[1:]
    assert 'city "Lyon"' in " ".join(state.split())
    assert "user: Hello" in history
    assert last == "history 1\nguide: Noted.\n"
    assert all("Nothing yet." in each for each in after)


def test_mistakes_are_reported_and_the_loop_goes_on():
    result = converse("/stat\n/pay much\n/history x\n/help\n/etc/hosts is odd\n/quit\nUnread", "Ok")
    assert result.exit_code == 0
    assert result.stderr.splitlines()[:2] == ["Unknown command /stat. Try /state.", "How much?"]
    assert "/pay AMOUNT" in result.stdout
    assert len(result.model.requests) == 1


@pytest.mark.parametrize(("answer", "state"), [("y", {"paid": 5}), ("Oui", {"paid": 5}), ("", {})])
def test_a_models_call_waits_for_approval(answer, state):
    result = converse(f"Pay\n{answer}\n", call("pay", amount=5), "Settled.")
    assert "pay(amount=5)\nApprove? [y/N]" in result.stdout
    assert result.stdout.endswith("guide: Settled.\n")
    assert result.state == state


def test_a_commands_call_waits_for_approval_and_needs_no_model():
    result = converse("/pay 5\ny\n")
    assert result.stdout.endswith("completed\n")
    assert (result.state, result.model.requests) == ({"paid": 5}, [])


def test_another_line_leaves_the_approval_open():
    result = converse("/pay 5\n/state\n/pending\nyes\n")
    assert "pending\nNothing yet." in result.stdout
    assert result.state == {"paid": 5}


def test_a_new_request_is_asked_without_the_ones_left_open():
    result = converse("/pay 5\n/pay 7\ny\n")
    assert result.stdout.count("pay(amount=5)") == 1
    assert result.state == {"paid": 7}


def test_two_requests_of_one_reply_are_asked_in_turn():
    result = converse("Pay\nn\ny\n", [call("pay", amount=5), call("pay", amount=7)], "Ok", "Ok")
    assert result.stdout.count("Approve?") == 2
    assert result.state == {"paid": 7}


def test_a_void_request_is_not_offered():
    result = converse("/pay 5\nI moved\n/pending\n", call("note", city="Lyon"), "Noted.")
    assert result.stdout.endswith("> /pending\nNothing yet.\n")


def test_a_rejection_may_have_a_reason():
    result = converse("Pay\nn: too dear\n", call("pay", amount=5), "Ok")
    assert ("too dear" in result.model.prompt(), result.state) == (True, {})


def test_a_payload_is_shown_and_may_be_edited():
    result = converse("Refund\ne\nlots\ny\ne\n100\ny\n", call("refund"), "Sure?", "Ok")
    assert '{"amount": 900}\nApprove? [y/N, e to edit] e\namount [900]: ' in result.stdout
    assert "'lots' is not of type 'number'" in result.stderr
    assert result.state == {"refunded": 100}


class Booking(BaseModel):
    postcode: str | None
    seats: int
    room: Literal["a", "b"] = "a"
    lunch: bool


@pytest.mark.parametrize(
    ("schema", "lines", "got"),
    [
        (None, "/state\n/pending\n94103", "94103"),
        (int, "two\n2", 2),
        (Booking, "94103\n2\n\nn", {"postcode": "94103", "seats": 2, "lunch": False}),
    ],
)
def test_a_request_for_input_is_a_form(schema, lines, got):
    def ask():
        yield RequestInput(message="Which?", response_schema=schema)

    def keep(node_input, ctx):
        ctx.state["got"] = node_input

    result = converse(f"Book\n{lines}\n", root=Workflow(name="w", edges=[("START", ask, keep)]))
    assert "> Book\nWhich?\n" in result.stdout
    assert result.state["got"] in (got, isinstance(got, dict) and got | {"room": "a"})


def test_a_long_running_call_is_answered_only_on_demand():
    result = converse('Export\nHello\n/pending\n{"rows": 3}\n', call("export"), "Hi", "Done")
    assert "export is waiting" in result.stdout
    assert result.model.prompt().endswith("export -> {'rows': 3}")


def test_another_answer_an_edit_and_a_title():
    lines = (
        "One\nTwo\n/retry\n/edit\n/edit 3 x\n/edit 2 Deux\n/rename Counting\n/conversations deux"
    )
    result = converse(lines, "1", "2", "2 again", "2 bis")
    assert result.model.prompt(2).endswith("One\n1\nTwo")
    assert result.model.prompt().endswith("One\n1\nDeux")
    assert result.stderr.startswith("Type /edit N TEXT.")
    assert result.stdout.split()[-2:] == ["Counting", "Deux"]


@pytest.mark.parametrize("lines", ["Hi", "Hi\n/state\n/pending\ny"], ids=["message", "approval"])
def test_an_answer_that_is_cut_short_says_so_also_in_the_history(lines):
    half = LlmResponse(content=types.ModelContent("Half"), finish_reason="MAX_TOKENS")
    result = converse(f"{lines}\n/history", *[call("pay", amount=5)][: "\n" in lines], half)
    assert result.stderr == "This answer was cut short.\n"
    assert result.stdout.endswith("guide: Half\nThis answer was cut short.\n")


def test_ctrl_c_at_a_keyboard_stops_the_turn_and_the_loop_goes_on(monkeypatch):
    def press_ctrl_c(text="", *style, **options):
        say(text, *style, **options)
        if text == "unplug…":
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("filrouge.kit.terminal.transcript.say", press_ctrl_c)
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: self.mode == "r")
    result = converse("One\nTwo\n/history\n/retry\n", "First, unplug…", "Then unplug…", "Done.")
    assert result.stdout.count("guide: First, unplug…\nStopped.\n") == 2
    assert result.stdout.endswith("guide: Done.\n")
    assert result.model.prompt().endswith("One\nFirst, unplug…\nTwo")


def test_the_end_of_input_approves_nothing():
    result = converse("/pay 5\n")
    assert (result.exit_code, result.state) == (0, {})


@pytest.mark.parametrize(
    ("error", "message"), [(ModelUnavailable("Down."), "Down."), (KeyError("k"), "KeyError: 'k'")]
)
def test_a_failed_turn_ends_a_piped_run(error, message):
    result = converse("One\nTwo\n", error, "Unused")
    assert isinstance(result.exception, FilrougeError)
    assert str(result.exception).startswith(message)
    assert len(result.model.requests) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_lines_saved_on_windows(encoding):
    result = converse("Orléans\r\n".encode(encoding), "Ok")
    assert result.model.requests[0].contents[0].parts[0].text == "Orléans"


def test_fixed_texts_are_translated():
    assert "Rien pour l'instant." in converse("/state", lang="fr").stdout


def test_data_is_never_markup_or_an_escape_code(capsys):
    say(HOSTILE)
    print_table([HOSTILE], [[HOSTILE]])
    assert clean(HOSTILE) == r"[red]x[/red] :smile: \x1b]0;title\x07 \x9b2J \u202e \r\ud800"
    assert capsys.readouterr().out.count(clean(HOSTILE)) == 3
    assert "\x1b" not in converse("Hi", "\x1b[2J").stdout


def test_a_piped_table_is_not_folded(capsys):
    print_table(["Name", "Count"], [["long " * 100, 7], ["short", None]])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 4
    assert lines[2].endswith("    7")
