"""How often a model's view of a long answer is right, on pairs that a model wrote and labelled.

python benchmarks/tutor_judging.py MODEL
"""

import asyncio
import sys
from collections import Counter
from pathlib import Path

from filrouge import ConversationRunner, Store
from filrouge.apps.tutor import saving
from filrouge.apps.tutor.agent import build_app
from filrouge.apps.tutor.questions import Answer, Question
from filrouge.apps.tutor.texts import TEXTS
from filrouge.models import choose_model

# The question, the card's answer, the same in other words, and a wrong answer.
CARDS = {
    "en": [
        (
            "What do you do in a fire?",
            "Raise the alarm and leave by the stairs",
            "Warn everyone, then walk down the stairs and out",
            "Raise the alarm and leave by the lift",
        ),
        (
            "What is photosynthesis?",
            "Plants use light to make sugar from water and carbon dioxide",
            "How plants turn sunlight, CO2 and water into sugar",
            "How plants breathe in oxygen at night",
        ),
        (
            "What is a primary key?",
            "A column that identifies each row of a table",
            "A field whose value is unique for every record",
            "The password that opens the database",
        ),
        (
            "What is inflation?",
            "A general rise in prices over time",
            "When everything gets more expensive",
            "A general fall in prices over time",
        ),
        (
            "What is phishing?",
            "A fake message that tricks people into giving their passwords",
            "Scam emails that steal your login",
            "A virus that encrypts your files",
        ),
    ],
    "fr": [
        (
            "Pourquoi sauvegarder ses données ?",
            "Pour pouvoir les récupérer après une panne",
            "Afin de ne rien perdre si le disque casse",
            "Pour accélérer l'ordinateur",
        ),
        (
            "Qu'est-ce que l'évaporation ?",
            "Le passage de l'état liquide à l'état gazeux",
            "Quand un liquide devient un gaz",
            "Le passage de l'état gazeux à l'état liquide",
        ),
        (
            "Qu'est-ce qu'un nombre premier ?",
            "Un entier divisible seulement par un et par lui-même",
            "Un entier qui a exactement deux diviseurs",
            "Un entier qui est impair",
        ),
        (
            "À quoi sert un vaccin ?",
            "À apprendre au système immunitaire à reconnaître un microbe",
            "À entraîner les défenses du corps contre une maladie",
            "À calmer la douleur",
        ),
        (
            "Qu'est-ce qu'une démocratie ?",
            "Un régime où le peuple choisit ses dirigeants",
            "Un système dans lequel les citoyens élisent le gouvernement",
            "Un régime où un roi décide de tout",
        ),
    ],
}


async def view_of(store, model, lang, prompt, expected, given):
    """True if the model finds the same meaning; None if it gives no usable verdict."""
    card = Question(kind="short", prompt=prompt, answers=(Answer(text=expected),))
    await saving.add_file(store, Path("card"), [card], replace=True)
    state = {"lang": lang, "theme": "card"}
    async with ConversationRunner(build_app(model), store=store, state=state) as conv:
        await conv.call("next_question")
        reply = (await conv.turn(f"Answer: {given}")).response_text
    verdicts = {TEXTS(lang, "judged_same"): True, TEXTS(lang, "judged_other"): False}
    return next((verdict for told, verdict in verdicts.items() if told in reply), None)


async def main(model):
    views = {True: Counter(), False: Counter()}
    async with Store() as store:
        for lang, cards in CARDS.items():
            for prompt, expected, *answers in cards:
                for is_right, given in zip((True, False), answers, strict=True):
                    views[is_right][await view_of(store, model, lang, prompt, expected, given)] += 1
    for is_right, count in views.items():
        print(
            f"{'Right' if is_right else 'Wrong'} answers: {count[True]} accepted, "
            f"{count[False]} refused, {count[None]} with no verdict"
        )


if __name__ == "__main__":
    asyncio.run(main(choose_model(sys.argv[1])))
