"""The ways in which Python code writes a key."""

import functools

import pytest
from google.adk.agents import LlmAgent
from google.adk.events import Event, EventActions

from filrouge import Key, atomic
from filrouge.check import check_agent
from filrouge.state.effects import effects_of

NAME = "city"
CITY = Key("city", str, default="")


def save(state, key):
    state[key] = "Lyon"
    save(state, key)


class Profile:
    key = "city"

    def __init__(self, ctx=None):
        self.ctx = ctx

    def store(self):
        self.ctx.state[self.key] = "Lyon"


def subscript(ctx):
    ctx.state["city"] += "!"


def constant(ctx):
    ctx.state[NAME] = ctx.state["other"]


def alias(ctx):
    memory = ctx.state
    memory[CITY.name] = "Lyon"


def update(ctx):
    ctx.state.update({"city": "Lyon"})


def typed_key(ctx):
    CITY.set(ctx, "Lyon")


def local_key(ctx):
    Key("ci" + "ty", str, default="").set(ctx, "Lyon")


@atomic(CITY)
def declared(ctx):
    pass


def helper(ctx):
    save(ctx.state, "city")


def event():
    yield Event(state={"city": "Lyon"})


def delta():
    changes = {}
    changes["city"] = "Lyon"
    yield Event(actions=EventActions(state_delta=changes))


def factory(name):
    def write(ctx):
        ctx.state[f"ci{name}"] = "Lyon"

    return write


@pytest.mark.parametrize(
    "code",
    [
        *(subscript, constant, alias, update, typed_key, local_key, declared, helper, event, delta),
        factory("ty"),
        functools.partial(factory("ty")),
        Profile().store,
        Profile(),
        lambda ctx: ctx.state.setdefault("city", "Lyon"),
    ],
)
def test_the_write_is_found(code):
    assert effects_of(code).writes == {"city"}


def test_reading_is_not_writing():
    def read(ctx, order):
        order["city"] = CITY.get(ctx) or ctx.state.get("town") or ctx.state["place"]

    effects = effects_of(read)
    assert (effects.writes, effects.reads) == (set(), {"city", "town", "place"})


def report_after(callback, instruction):
    return check_agent(LlmAgent(name="a", instruction=instruction, before_agent_callback=callback))


def test_a_partly_computed_name_vouches_for_what_it_matches():
    def write(ctx):
        ctx.state[f"notes_{ctx.agent_name}"] = ""

    (problem,) = report_after(write, "{notes_a} {data_a}").problems
    assert "{data_a}" in problem.message


def test_a_wholly_computed_name_turns_a_problem_into_a_doubt():
    report = report_after(lambda ctx: ctx.state.update(ctx.user_content), "{topic}")
    assert report.problems == ()
    assert "a: what writes {topic}." in report.unseen


def test_code_without_source_is_admitted():
    report = report_after(eval("lambda ctx: None"), "{topic}")
    assert "a.before_agent_callback: its source is not available." in report.unseen
