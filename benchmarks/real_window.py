"""Times a real model's turns before and after the window has filled.

python -m benchmarks.real_window http://localhost:8080/v1
"""

import argparse
import asyncio
import itertools
import logging
import statistics
import time
import warnings

from google.adk.agents import LlmAgent
from google.genai import types

from filrouge import ConversationRunner, Turn
from filrouge.models import choose_model

FACT, QUESTION, ANSWER = "My zebra is named Pixel.", "What is my zebra called?", "Pixel"
FORMS = ["Explain {}.", "Why does {} matter?", "What should a child know about {}?"]
SUBJECTS = """
gravity inflation photosynthesis democracy jazz erosion vaccination chess irrigation poetry
magnetism taxation pollination cartography recycling evolution printing sleep insurance radar
fermentation migration geometry weaving astronomy nutrition navigation electricity archaeology
meteorology opera forestry banking pottery aviation calligraphy hygiene cryptography beekeeping
metallurgy journalism acoustics gardening surgery lightning sculpture mining origami plumbing
diplomacy friction cinema algebra sailing baking carpentry genetics tourism climbing advertising
radio architecture volcanism fishing
"""


def describe(name: str, turns: list[tuple[float, Turn]]) -> float:
    seconds = statistics.mean(seconds for seconds, _ in turns)
    prompt = [turn.usage.prompt_tokens for _, turn in turns]
    cached = statistics.mean(turn.usage.cached_tokens for _, turn in turns)
    written = statistics.mean(turn.usage.completion_tokens for _, turn in turns)
    fresh = f"{statistics.mean(prompt) - cached:.0f}" if cached else "not reported"
    recalls = sum(bool(turn.recalled) for _, turn in turns)
    print(
        f"| {name} | {len(turns)} | {seconds:.2f} | {max(prompt):,} | {fresh} | {written:.0f}"
        f" | {recalls} |"
    )
    return seconds


async def run(options: argparse.Namespace) -> None:
    agent = LlmAgent(
        name="teacher",
        model=choose_model(options.model),
        instruction="Answer in one paragraph.",
        generate_content_config=types.GenerateContentConfig(temperature=0, max_output_tokens=100),
    )
    before: list[tuple[float, Turn]] = []
    after: list[tuple[float, Turn]] = []
    async with ConversationRunner(agent, context_tokens=options.context_tokens) as conv:
        await conv.turn(FACT, timeout_seconds=None)  # also loads the model
        for form, subject in zip(itertools.cycle(FORMS), itertools.cycle(SUBJECTS.split())):
            start = time.perf_counter()
            turn = await conv.turn(form.format(subject), timeout_seconds=None)
            (after if turn.left_out else before).append((time.perf_counter() - start, turn))
            if len(after) >= 2 * len(before):
                break
        answer = (await conv.turn(QUESTION, timeout_seconds=None)).response_text
    print("| | Turns | Mean seconds | Largest prompt | Fresh tokens | Written | With recall |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    first = describe("Until the first cut", before)
    print(f"\nRatio: {describe('From then on', after) / first:.2f}")
    print(f"The fact of turn 1 is {'' if ANSWER in answer else 'not '}in the answer: {answer!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--context-tokens", type=int)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    asyncio.run(run(parser.parse_args()))


if __name__ == "__main__":
    main()
