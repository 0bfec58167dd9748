"""What the tutor's tools say to a learner."""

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
    withdrawn=(
        "That question has been withdrawn from the bank.",
        "Cette question a été retirée de la banque.",
    ),
    finished=(
        "Nothing is left to ask in {theme}: every word is retired.",
        "Il ne reste rien à demander en {theme} : tous les mots sont acquis.",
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
)
