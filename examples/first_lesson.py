"""What a conversation remembers, and what it does not. It runs on any model:

    python examples/first_lesson.py ollama/qwen3

With no argument, it takes the model that your environment chooses (see docs/models.md).
"""

import asyncio
import sys

from filrouge import ConversationRunner, FilrougeError, Store, run_agent_turn
from filrouge.apps.data import build_data_agent
from filrouge.models import choose_model

TELL = "Remember my dataset: its name is orchard.csv, and it has 731 rows and 9 columns."
ASK = "What is my dataset called, and how many rows does it have?"


async def talk(conv, message):
    turn = await conv.turn(message)
    print(f"  > {message}\n  < {turn.response_text}")
    print(f"    Events: 1 message + {len(turn.events)} from the agent, now {await holdings(conv)}")


async def holdings(conv):
    datasets = list((await conv.state()).get("datasets", {}))
    return f"{len(await conv.history())} in the conversation, datasets in its state: {datasets}"


async def main(model):
    agent = build_data_agent(model)

    print("1. Two lone turns share nothing, so the second cannot know.")
    for message in TELL, ASK:
        print(f"  > {message}\n  < {(await run_agent_turn(agent, message)).response_text}")

    async with (
        Store() as store,  # in memory; Store("lesson.db") would outlive this script
        ConversationRunner(agent, store=store, user_id="me") as first,
        ConversationRunner(agent, store=store, user_id="me") as second,
    ):
        print("2. A conversation remembers. Each message, tool call and result is one event.")
        await talk(first, TELL)
        await talk(first, ASK)

        print("3. A second conversation holds no trace of the first.")
        await talk(second, ASK)

        print("4. forget() empties the first.")
        await first.forget()
        print(f"    Events: {await holdings(first)}")
        await talk(first, ASK)


if __name__ == "__main__":
    try:
        model = choose_model(sys.argv[1] if sys.argv[1:] else None)
        asyncio.run(main(model)) if model else sys.exit(__doc__)
    except FilrougeError as error:
        sys.exit(str(error))
