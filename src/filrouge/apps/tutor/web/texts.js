import { texts } from "../../kit.js";

export const t = texts({
  title: ["What shall we work on?", "Que travaillons-nous ?"],
  lead: [
    "A few questions find your level. After that, they follow your progress.",
    "Quelques questions situent votre niveau. Ensuite, elles suivent vos progrès.",
  ],
  questions: ["{questions|question|questions}", "{questions|question|questions}"],
  level: ["Level {level}", "Niveau {level}"],
  placement: ["Finding your level", "Positionnement"],
  practice: ["Practice", "Entraînement"],
  review: ["Review", "Révision"],
  answer: ["Your answer", "Votre réponse"],
  check: ["Check", "Valider"],
  choose: ["Choose…", "Choisir…"],
  tickAll: ["Tick every right choice.", "Cochez tous les bons choix."],
  tickOne: ["Tick at least one choice.", "Cochez au moins un choix."],
  right: ["Right", "Bonne réponse"],
  wrong: ["Not quite", "Pas tout à fait"],
  credit: ["{percent}% of the marks", "{percent} % des points"],
  given: ["You answered", "Vous avez répondu"],
  expected: ["The answer", "La réponse"],
  spelling: ["It is spelt", "Cela s’écrit"],
  placed: ["You start at level {level}", "Vous commencez au niveau {level}"],
  up: ["Up to level {level}", "Vous passez au niveau {level}"],
  down: ["Back to level {level}", "Retour au niveau {level}"],
  retired: ["This word is learnt", "Ce mot est acquis"],
  unanswered: ["Left unanswered", "Restée sans réponse"],
  next: ["Next question", "Question suivante"],
  levelSet: [
    "The next questions in {theme} are at level {level}.",
    "Les prochaines questions en {theme} sont de niveau {level}.",
  ],
  progress: ["Progress", "Progrès"],
  theme: ["Theme", "Thème"],
  study: ["Study", "Étudier"],
  noProgress: [
    "Answer a question, and your thread starts here.",
    "Répondez à une question, et votre fil commence ici.",
  ],
  chart: [
    "Your level after each of your last answers: {levels}",
    "Votre niveau après chacune de vos dernières réponses : {levels}",
  ],
  levelLabel: ["level", "niveau"],
  levelGuess: ["level so far", "niveau estimé"],
  rightLabel: ["right", "justes"],
  wrongLabel: ["missed", "manquées"],
  toReview: ["To review", "À revoir"],
  more: ["and {count} more", "et {count} de plus"],
  easier: ["Ask me easier questions", "Des questions plus faciles"],
  beginner: ["I am a beginner", "Je débute"],
});

const bundled = texts({
  python: ["Python", "Python"],
  sql: ["SQL", "SQL"],
  vocabulary: ["Vocabulary", "Vocabulaire"],
});

export const themeName = (theme) => bundled(theme);
