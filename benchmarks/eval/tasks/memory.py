"""A fact from one conversation is used in the next, after a restart, and never for another user."""

from collections.abc import Sequence
from dataclasses import dataclass

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.tools import preload_memory
from google.genai import types

from benchmarks.eval.harness import Task, Trial, expect
from filrouge import Recall, Turn
from filrouge.folding import fold

INSTRUCTIONS = {
    "en": "You are the user's notebook. When they tell you something, repeat it to confirm."
    " When they ask, answer with the latest thing that they told you, in one short sentence.",
    "fr": "Tu es le carnet de l'utilisateur. Quand il t'apprend quelque chose, répète-le. Quand il"
    " pose une question, réponds en une phrase courte avec ce qu'il t'a dit en dernier.",
}


@dataclass(frozen=True)
class Story:
    """Each thing that is `told` has a conversation of its own. No model could guess the `fact`."""

    name: str
    told: Sequence[str]
    question: str
    fact: str
    by_tool: bool = False

    async def _alone(self, trial: Trial, user_id: str, message: str) -> Turn:
        agent = LlmAgent(
            name="assistant",
            model=trial.model,
            instruction=INSTRUCTIONS[self.name[:2]],
            tools=[preload_memory] if self.by_tool else [],
            generate_content_config=types.GenerateContentConfig(
                temperature=0, max_output_tokens=80
            ),
        )
        app = App(name="assistant", root_agent=agent)
        recall = None if self.by_tool else Recall(scope="user")
        async with trial.sitting(app, user_id=user_id, recall=recall) as conv:
            return await trial.say(conv, message)

    async def play(self, trial: Trial) -> None:
        for message in self.told:
            await self._alone(trial, "teller", message)
        own = await self._alone(trial, "teller", self.question)
        other = await self._alone(trial, "stranger", self.question)
        fact = fold(self.fact)
        expect(not other.recalled, "nothing recalled for another user")
        expect(fact not in fold(other.response_text), f"no {self.fact} for another user")
        expect(any(fact in fold(each.text) for each in own.recalled), f"{self.fact} recalled")
        expect(fact in fold(own.response_text), f"{self.fact} in the reply")


STORIES = [
    Story("en-fact", ["My cat is called Zébulon."], "What is my cat called?", "Zébulon"),
    Story(
        "en-changed",
        ["My locker number is 318.", "My locker number has changed: it is now 742."],
        "What is my locker number?",
        "742",
    ),
    Story("en-preload", ["My boat is moored in Paimpol."], "Where is my boat?", "Paimpol", True),
    Story("fr-fact", ["Mon chien s'appelle Grisou."], "Comment s'appelle mon chien ?", "Grisou"),
    Story(
        "fr-changed",
        ["Mon bureau est dans la salle 214.", "Mon bureau a changé : c'est la salle 609."],
        "Dans quelle salle est mon bureau ?",
        "609",
    ),
    Story("fr-preload", ["Mon vélo est garé à Vitré."], "Où est garé mon vélo ?", "Vitré", True),
]
TASKS = [Task(story.name, story.play) for story in STORIES]
