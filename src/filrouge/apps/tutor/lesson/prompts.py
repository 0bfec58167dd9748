"""What the model is told. A small model answers in the language of its prompt, so there are two."""

from filrouge.kit.texts import Texts

PROMPTS = Texts(
    # Rules about grading and levels are not here: Python enforces them, and they distract.
    system=(
        "You are a patient teacher. Answer in English, in three sentences at most.",
        "Tu es un professeur patient. Réponds en français, en trois phrases au plus.",
    ),
    theme=("The lesson is on {theme}.", "La leçon porte sur {theme}."),
    level=("The learner's level: {level} of 5.", "Niveau de l'élève : {level} sur 5."),
    to_review=("To review: {notions}.", "À revoir : {notions}."),
    waiting=(
        "This question is waiting. Do not solve it:\n{question}\n",
        "Cette question est en attente. Ne la résous pas :\n{question}\n",
    ),
    graded=(
        "{question}\nThe right answer: {expected}\n{reason}\n",
        "{question}\nLa bonne réponse : {expected}\n{reason}\n",
    ),
    missed=(
        "The learner answered “{given}”, which is wrong.\n",
        "L'élève a répondu « {given} », ce qui est faux.\n",
    ),
    asks=("The learner asks: {message}\n", "L'élève demande : {message}\n"),
    explain=(
        "{facts}Explain in two short sentences why the right answer is {expected}.",
        "{facts}Explique en deux phrases courtes pourquoi la bonne réponse est {expected}.",
    ),
    hint=(
        "{question}\n\nIn one sentence, recall the rule that this question is about. "
        "Do not solve it.",
        "{question}\n\nEn une phrase, rappelle la règle sur laquelle porte cette question. "
        "Ne la résous pas.",
    ),
    write=(
        "Ask your {pupil} one short open question about {subject} in {theme}. "
        "Write only the question.",
        "Écris une seule question ouverte et courte sur « {subject} » en {theme}, pour un "
        "{pupil}. Écris seulement la question.",
    ),
    beginner=("beginner", "débutant"),
    learner=("student", "élève"),
    expert=("expert", "expert"),
    reason=(" Keep to this reason: {reason}", " Tiens-t'en à cette raison : {reason}"),
    comment=(
        "The question: {question}\nThe learner wrote: {given}\n\nGive the right answer to the "
        "question in two sentences. Then say what the learner missed, if anything.",
        "La question : {question}\nL'élève a écrit : {given}\n\nDonne la bonne réponse à la "
        "question en deux phrases. Dis ensuite ce que l'élève a oublié, s'il y a lieu.",
    ),
    judge=(
        "Question: {question}\nRight answer: {expected}\nStudent's answer: {given}\n\n"
        "Does the student's answer mean the same as the right answer? Reply only yes or no.",
        "Question : {question}\nBonne réponse : {expected}\nRéponse de l'élève : {given}\n\n"
        "La réponse de l'élève a-t-elle le même sens que la bonne réponse ? "
        "Réponds seulement oui ou non.",
    ),
    solve=(
        "{question}\n\nAnswer in two sentences.",
        "{question}\n\nRéponds en deux phrases.",
    ),
)
