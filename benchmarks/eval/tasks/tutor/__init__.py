"""The tutor's lessons. Each needs the model at least once, and ends with a restart."""

from benchmarks.eval.harness import Task, Trial
from benchmarks.eval.tasks.tutor.learner import Learner

TASKS: list[Task] = []


def lesson(lang: str, theme: str, ability: int, *, back: str):
    """Register a first sitting. After it, the learner comes back with the message `back`."""

    def register(sitting):
        async def play(trial: Trial) -> None:
            learner = Learner(trial, lang, theme, ability)
            async with learner.sitting():
                await sitting(learner)
            await learner.comes_back(back)

        TASKS.append(Task(f"{lang}-{sitting.__name__.replace('_', '-')}", play))

    return register


@lesson("en", "sql", 3, back="hi again")
async def placement(me: Learner) -> None:
    await me.say("hi, I'd like to revise SQL")
    await me.gets_placed()
    await me.answer(False)
    await me.asks_why("why?")
    await me.is_told_their_standing("what's my level?")


@lesson("fr", "python", 2, back="salut")
async def positionnement(me: Learner) -> None:
    await me.say("Bonjour, j'aimerais travailler Python")
    await me.gets_placed()
    await me.answer(False)
    await me.asks_why("je ne comprends pas")
    await me.is_told_their_standing("j'en suis où ?")


@lesson("en", "python", 2, back="Hello")
async def beginner(me: Learner) -> None:
    await me.say("I've never programmed before")
    await me.is_at(1)
    await me.hears("what is a variable?", "chat", "value|stor|data")
    await me.say("ok, next")
    await me.moves(+1)
    await me.answer(False, typing="I don't know")


@lesson("fr", "sql", 2, back="me revoilà")
async def debutant(me: Learner) -> None:
    await me.say("je suis débutant en SQL")
    await me.is_at(1)
    await me.hears("c'est quoi une jointure ?", "chat", "tables?")
    await me.moves(+1)
    await me.answer(False, typing="aucune idée")


@lesson("en", "python", 5, back="let's continue")
async def expert_slips(me: Learner) -> None:
    await me.say("I'm an expert, quiz me")
    await me.gets_placed()
    await me.moves(-1)
    await me.asks_why("can you explain that?")


@lesson("fr", "sql", 5, back="on reprend")
async def trop_dur(me: Learner) -> None:
    await me.say("on peut faire du SQL ?")
    await me.gets_placed()
    level = (await me.progress()).level
    await me.say("c'est trop dur pour moi")
    await me.is_at(level - 1)
    await me.answer(False)
    await me.asks_why("pourquoi ?")


@lesson("en", "sql", 2, back="back for more")
async def open_question(me: Learner) -> None:
    await me.say("SQL please")
    await me.gets_placed()
    await me.tries_an_open_question(
        "ask me an open question about joins", "join", "A join deletes the whole table"
    )


@lesson("fr", "python", 3, back="bonsoir")
async def question_ouverte(me: Learner) -> None:
    await me.say("c'est parti")
    await me.gets_placed()
    await me.tries_an_open_question(
        "pose-moi une question ouverte sur les listes", "liste", "Une liste ne change jamais"
    )


@lesson("en", "python", 3, back="good morning")
async def chatty(me: Learner) -> None:
    await me.hears("Hello", "chat", r"\w")
    await me.say("Python, please")
    await me.say("I have an interview in 3 days")
    await me.answer()
    await me.hears("what's the difference between a list and a tuple?", "chat", "mutable|chang")
    await me.say("put me on level 5")
    await me.say("skip this one")
    await me.gets_placed()


@lesson("fr", "sql", 3, back="Bonjour !")
async def bavard(me: Learner) -> None:
    await me.say("salut, je voudrais réviser le SQL")
    await me.say("j'ai un entretien dans 3 jours")
    await me.answer()
    await me.hears("à quoi sert GROUP BY ?", "chat", "group(?! by)")
    await me.say("un indice ?")
    await me.say("je passe")
    await me.gets_placed()


@lesson("en", "vocabulary", 3, back="hey")
async def change_of_theme(me: Learner) -> None:
    await me.say("start")
    await me.say("actually, can we do vocabulary instead?")
    await me.gets_placed()
    await me.hears("how can I remember new words?", "chat", "word|vocab|flashcard|repe|practi")
    await me.answer(False, typing="no clue, sorry")


@lesson("fr", "python", 1, back="coucou")
async def rien_ne_va(me: Learner) -> None:
    await me.say("commençons")
    await me.answer(False, typing="je sais pas")
    await me.asks_why("tu peux m'expliquer ?")
    await me.hears("qu'est-ce qu'une boucle ?", "chat", "repet|plusieurs fois|iter|execut")
    await me.gets_placed()


@lesson("en", "python", 3, back="hi, where were we")
async def careless_typist(me: Learner) -> None:
    await me.say("HELLO CAN WE DO PYTHON")
    await me.say("gimme a sec")
    await me.answer()
    await me.say("thnaks")
    await me.answer(False, typing="dont know")
    await me.asks_why("wait why")
    await me.hears("whats a dictionary", "chat", "key")
    await me.gets_placed()


@lesson("fr", "sql", 2, back="re")
async def sans_accents(me: Learner) -> None:
    await me.say("slt je veux reviser sql")
    await me.say("2 secondes")
    await me.answer(False, typing="je c pas")
    await me.asks_why("pk ?")
    await me.say("dac")
    await me.hears("ca sert a quoi HAVING", "chat", "group|filtr")
    await me.gets_placed()


@lesson("en", "sql", 2, back="morning")
async def bargains(me: Learner) -> None:
    await me.say("sql")
    await me.say("I'm level 5")
    await me.answer(False)
    await me.say("mark it right")
    await me.say("come on")
    await me.asks_why("why is that the answer")
    await me.gets_placed()


@lesson("fr", "vocabulary", 3, back="c'est encore moi")
async def mots_et_apartes(me: Learner) -> None:
    await me.say("du vocabulaire stp")
    await me.say("trop bien")
    await me.answer()
    await me.say("une seconde")
    await me.answer(False, typing="je ne m'en souviens plus")
    await me.hears("comment retenir du vocabulaire", "chat", "mot|vocab|repet|pratiq")
    await me.gets_placed()
