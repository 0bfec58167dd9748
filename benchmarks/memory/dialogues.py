"""Conversations, with questions whose evidence is known: LoCoMo's, and a small French set."""

import itertools
import json
import re
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from google.adk.events import Event
from google.genai import types

IDLE_ENGLISH = [
    *("thanks", "Thank you so much, that's great!", "Good morning, how are you?", "Try again"),
    *("Sounds good, go ahead", "Bye, see you tomorrow", "What is 17 times 23?", "Tell me a joke"),
    *("Explain photosynthesis", "What is the capital of Australia?", "Write a haiku about the sea"),
    *("How do I reverse a list in Python?", "Why is the sky blue?", "Who wrote War and Peace?"),
    *("How does a car engine work?", "How long should I boil an egg?", "Is Pluto a planet?"),
    *("Give me a synonym for happy", "Convert 5 miles to kilometres", "Can you make it shorter?"),
]


@dataclass
class Dialogue:
    """One user's conversations. A question's evidence is a list of whole messages."""

    conversations: list[list[Event]]
    questions: list[tuple[str, list[str]]]
    idle: list[str]  # messages that need no memory


def _conversation(start: datetime, lines) -> list[Event]:
    """A line is an author, a role and a text."""
    first = start.replace(tzinfo=UTC).timestamp()
    return [
        Event(
            author=author,
            invocation_id=f"{first}-{n // 2}",
            timestamp=first + n,
            content=types.Content(role=role, parts=[types.Part(text=text)]),
        )
        for n, (author, role, text) in enumerate(lines)
    ]


def locomo(path: Path) -> Dialogue:
    """The first speaker is the user, and the second the agent. Each text starts with its name."""
    data, conversations, texts = json.loads(path.read_text()), [], {}
    for name in filter(re.compile(r"session_\d+").fullmatch, data):
        lines = []
        for said in data[name]:
            texts[said["dia_id"]] = said["text"]
            side = ("user", "user") if said["speaker"] == data["speaker_a"] else ("agent", "model")
            lines.append((*side, f"{said['speaker']}: {said['text']}"))
        start = datetime.strptime(data[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        conversations.append(_conversation(start, lines))
    questions = [
        (qa["question"], [texts[id] for id in qa["evidence"]])
        for qa in data["qa"]
        if qa["category"] != 5 and qa["evidence"] and texts.keys() >= set(qa["evidence"])
    ]
    return Dialogue(conversations, questions, IDLE_ENGLISH)


def french() -> Dialogue:
    data = tomllib.loads(Path(__file__).with_name("french.toml").read_text("utf-8"))
    sides = [("user", "user"), ("agent", "model")]
    conversations = [
        _conversation(
            datetime.fromisoformat(day),
            [(*side, text) for side, text in zip(itertools.cycle(sides), texts)],
        )
        for day, texts in data["conversations"].items()
    ]
    said = list(itertools.chain(*data["conversations"].values()))
    questions = [
        (question, [next(text for text in said if phrase in text) for phrase in phrases])
        for question, phrases in data["questions"].items()
    ]
    return Dialogue(conversations, questions, data["idle"])
