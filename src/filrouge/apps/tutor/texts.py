"""What the tutor says to a learner."""

from filrouge.kit.texts import Texts

TEXTS = Texts(
    no_model=(
        "No model is set, so questions come from the bank. To add one, set GOOGLE_API_KEY "
        "or pass --model, such as ollama/qwen3.",
        "Aucun modèle n'est configuré : les questions viennent de la banque. Pour en ajouter un, "
        "définissez GOOGLE_API_KEY ou passez --model, par exemple ollama/qwen3.",
    ),
    no_question=(
        "No question is waiting for an answer.",
        "Aucune question n'attend de réponse.",
    ),
    spent=(
        "That question is no longer open here: it may have been answered in another conversation.",
        "Cette question n'est plus ouverte ici : elle a pu recevoir sa réponse dans une autre "
        "conversation.",
    ),
    withdrawn=(
        "That question has been changed or withdrawn from the bank, so it does not count.",
        "Cette question a été modifiée ou retirée de la banque : elle ne compte pas.",
    ),
    finished=(
        "Nothing is left to ask in {theme}: everything is learnt or withdrawn.",
        "Il ne reste rien à demander en {theme} : tout est acquis ou retiré.",
    ),
    unreadable=(
        "I could not read that as an answer, so it does not count. {hint}",
        "Je n'y reconnais pas une réponse, donc elle ne compte pas. {hint}",
    ),
    too_long=(
        "An answer has at most {limit} characters.",
        "Une réponse compte au plus {limit} caractères.",
    ),
    bad_level=("Levels go from 1 to 5.", "Les niveaux vont de 1 à 5."),
    not_earned=(
        "A level above {level} is earned by answering questions, not by asking for it.",
        "Au-delà de {level}, un niveau se gagne en répondant aux questions, pas en le demandant.",
    ),
    hint_choice=("Type the label of one choice.", "Tapez le repère d'un choix."),
    hint_truefalse=("Type true or false.", "Tapez vrai ou faux."),
    hint_multiple=(
        "Type the label of every right choice, with spaces between.",
        "Tapez le repère de chaque bon choix, séparés par des espaces.",
    ),
    hint_matching=(
        "Type one letter for each item, in order, such as B A.",
        "Tapez une lettre par élément, dans l'ordre, par exemple B A.",
    ),
    hint_number=("Type a number.", "Tapez un nombre."),
    hint_short=("Type your answer.", "Tapez votre réponse."),
    hint_word=("Type its translation.", "Tapez sa traduction."),
    hint_card=(
        "Type your answer, or say “show” to see it and grade yourself.",
        "Tapez votre réponse, ou dites « montre » pour la voir et vous noter.",
    ),
    hint_revealed=("Did you know it? Say yes or no.", "La saviez-vous ? Dites oui ou non."),
    revealed=("The answer: {expected}", "La réponse : {expected}"),
    known=("Counted as known.", "Comptée comme sue."),
    unknown=("Counted as not known yet.", "Comptée comme pas encore sue."),
    judged_same=(
        "The model, which can be wrong, finds that your answer means the same.",
        "Le modèle, qui peut se tromper, trouve que votre réponse a le même sens.",
    ),
    judged_other=(
        "The model, which can be wrong, finds that your answer does not mean the same.",
        "Le modèle, qui peut se tromper, trouve que votre réponse n'a pas le même sens.",
    ),
    has_picture=(
        "This question has a picture, which only the web page shows. You can say “skip”.",
        "Cette question a une image, que seule la page web affiche. Vous pouvez dire « je passe ».",
    ),
    answer_has_picture=(
        "The answer has a picture, which only the web page shows.",
        "La réponse a une image, que seule la page web affiche.",
    ),
    lesson=("{theme} · Lesson", "{theme} · Leçon"),
    theme_python=("Python", "Python"),
    theme_sql=("SQL", "SQL"),
    theme_vocabulary=("Vocabulary", "Vocabulaire"),
    hello=("Hello{user}.", "Bonjour{user}."),
    welcome_back=("Welcome back{user}.", "Bon retour{user}."),
    new_theme=(
        "Up to 6 questions will find your level in {theme}.",
        "Au plus 6 questions vont situer votre niveau en {theme}.",
    ),
    standing=(
        "{theme}: level {level} of 5{provisional}, {right} right, {wrong} wrong.",
        "{theme} : niveau {level} sur 5{provisional} ; justes : {right}, fausses : {wrong}.",
    ),
    provisional=(" (placement not finished)", " (positionnement en cours)"),
    to_review=("  To review: {notions}", "  À revoir : {notions}"),
    due=(" ({due} due now)", " (dont {due} maintenant)"),
    nothing_to_review=("  Nothing to review.", "  Rien à revoir."),
    missed_words=("Last words missed: {words}", "Derniers mots manqués : {words}"),
    no_progress=("No answer yet.", "Aucune réponse pour l'instant."),
    placement=("{theme} · placement", "{theme} · positionnement"),
    practice=("{theme} · level {level} question", "{theme} · question de niveau {level}"),
    review=("{theme} · review", "{theme} · révision"),
    right=("Right.", "Juste."),
    spelling=("Right. It is written: {expected}", "Juste. Cela s'écrit : {expected}"),
    variant=("Right. The full form: {expected}", "Juste. La forme complète : {expected}"),
    nearly=(
        "Right, for {credit:.0%}. The full answer: {expected}",
        "Juste à {credit:.0%}. La réponse complète : {expected}",
    ),
    partly=(
        "Only partly right ({credit:.0%}). The answer: {expected}",
        "En partie juste seulement ({credit:.0%}). La réponse : {expected}",
    ),
    wrong=("Wrong. The answer: {expected}", "Faux. La réponse : {expected}"),
    kept=("Kept to review: {notion}", "À revoir : {notion}"),
    retired=("Five successes: this word is retired.", "Cinq réussites : ce mot est acquis."),
    placed=("Placement done: level {level}.", "Positionnement terminé : niveau {level}."),
    up=("Two right in a row: up to level {level}.", "Deux justes de suite : niveau {level}."),
    down=("Two wrong in a row: down to level {level}.", "Deux fausses de suite : niveau {level}."),
    level_set=("You are now at level {level}.", "Vous êtes maintenant au niveau {level}."),
    gave_up=("No problem. The answer: {expected}", "Pas de souci. La réponse : {expected}"),
    answer_was=("The answer was: {expected}", "La réponse était : {expected}"),
    here_is_one=("Here is a question.", "Voici une question."),
    invitation=(
        "Name a theme to revise ({themes}), or say “start”.",
        "Nommez un thème à réviser ({themes}), ou dites « commençons ».",
    ),
    themes=(
        "The themes are: {themes}. Name one, or say “continue”.",
        "Les thèmes sont : {themes}. Nommez-en un, ou dites « continuons ».",
    ),
    skipped_question=("Skipped: it does not count.", "Question passée : elle ne compte pas."),
    not_counted=(
        "That was not counted as an answer. If it is one, put “answer:” before it.",
        "Cela n'a pas compté comme réponse. Si c'en est une, faites-la précéder de « réponse : ».",
    ),
    way_out=(
        "Try an answer, or say “I don't know” to see it, or “skip”.",
        "Tentez une réponse, ou dites « je ne sais pas » pour la voir, ou « je passe ».",
    ),
    how_to_rise=(
        "Two right answers in a row take you up a level.",
        "Deux réponses justes de suite font monter d'un niveau.",
    ),
    placement_decides=(
        "The questions get harder as you get them right.",
        "Les questions deviennent plus difficiles à mesure que vous répondez juste.",
    ),
    goodbye=("Goodbye. Your progress is saved.", "Au revoir. Votre progression est enregistrée."),
    offer=(
        "You can also ask me for an open question.",
        "Vous pouvez aussi me demander une question ouverte.",
    ),
    open_hint=(
        "Answer in your own words, or say “next”. This one does not count for your level.",
        "Répondez avec vos mots, ou dites « suite ». Celle-ci ne compte pas pour votre niveau.",
    ),
    opinion=(
        "This is the model's opinion. It can be wrong, and does not change your level.",
        "C'est l'avis du modèle. Il peut se tromper, et ne change pas votre niveau.",
    ),
    reference=("To remember: {definitions}", "À retenir : {definitions}"),
    model_adds=(
        "The model, which can be wrong, adds:",
        "Le modèle, qui peut se tromper, ajoute :",
    ),
    model_down=(
        "The model did not answer, so the lesson goes on without it.",
        "Le modèle n'a pas répondu : la leçon continue sans lui.",
    ),
    model_late=(
        "The model is taking too long, so the lesson goes on without it.",
        "Le modèle met trop de temps : la leçon continue sans lui.",
    ),
    model_unusable=(
        "The model gave no usable reply. You can ask in other words.",
        "Le modèle n'a pas donné de réponse utilisable. Vous pouvez reformuler.",
    ),
    model_leaks=(
        "The model's reply might give away the waiting question. Ask again once you have answered.",
        "La réponse du modèle risquait de dévoiler celle de la question en attente. "
        "Redemandez après avoir répondu.",
    ),
)
