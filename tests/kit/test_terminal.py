"""The conversation loop, through a pipe."""

import asyncio

import click
import pytest
from click.testing import CliRunner
from google.adk.agents import LlmAgent
from google.adk.tools import FunctionTool, ToolContext

from filrouge import ConversationRunner, FilrougeError, InvalidInput, ModelUnavailable
from filrouge.kit.terminal import Terminal, clean, print_table, say
from filrouge.testing import ScriptedModel, call

HOSTILE = "[red]x[/red] :smile: \x1b]0;title\x07 \x9b2J \u202e \r\ud800"


def note(city: str, tool_context: ToolContext) -> dict:
    """Note the user's city."""
    tool_context.state["city"] = city
    return {"noted": city}


def pay(amount: int, tool_context: ToolContext) -> dict:
    """Pay."""
    tool_context.state["paid"] = amount
    return {"paid": amount}


def converse(lines, *replies, **options):
    """Run the loop on `lines`. The result also has the `state` at the end, and the `model`."""
    model = ScriptedModel(*replies)
    tools = [note, FunctionTool(pay, require_confirmation=True)]
    state = {}

    async def run():
        async with ConversationRunner(LlmAgent(name="guide", model=model, tools=tools)) as conv:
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
