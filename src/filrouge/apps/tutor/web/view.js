import { button, h, introduction, notice, request, showProblem, unlessRefused } from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { lang } from "../../lib/language.js";
import { unlessDirect } from "../../shell/entries.js";
import { lessonSteps } from "./pieces.js";
import { progressPanel } from "./progress.js";
import { questionCard, spokenVerdict, verdict } from "./question.js";
import { t, themeName } from "./texts.js";

/** Each ticket's last showing, with the step that answered it; and answers to unseen questions. */
function pairUp(steps) {
  const [asked, strays] = [new Map(), new Set()];
  let current = null;
  for (const step of steps) {
    if (step.name === "next_question" && step.result?.ticket) {
      asked.set(step.result.ticket, (current = { step }));
    } else if (step.name === "answer_question" && step.result?.expected !== undefined) {
      if (current && !current.graded) current.graded = step;
      else strays.add(step);
    }
  }
  return { asked, strays };
}

export function tutorView(conversation, reveal) {
  let [themes, translated] = [[], null];
  const act = async (tool, args) => unlessRefused(await conversation.call(tool, args)) && reveal();
  const ask = (theme = "") => act("next_question", { theme });
  const progress = progressPanel(conversation, ask);

  function waitingTicket() {
    const { question, "user:tickets": tickets = [] } = conversation.state;
    return tickets.includes(question?.ticket) ? question.ticket : null;
  }

  function intro() {
    const levels = themes.map(({ theme }) => conversation.state["user:progress"]?.[theme]?.level);
    const tile = ({ theme, questions }, index) => {
      const standing = [
        t("questions", { questions }),
        levels[index] && ` · ${t("level", { level: levels[index] })}`,
      ];
      return button(
        ".tile",
        () => ask(theme),
        h("strong", themeName(theme)),
        " ",
        h("small", standing),
      );
    };
    return {
      version: [themes, levels],
      draw: () => introduction(t("title"), t("lead"), h("div.grid", themes.map(tile))),
    };
  }

  function questionEntry({ step, graded }) {
    const { ticket } = step.result;
    const waits = ticket === waitingTicket();
    const question = { ...step.result, ...(translated?.ticket === ticket && translated) };
    const draw = () =>
      questionCard(
        question,
        graded,
        waits && ((answer) => act("answer_question", { answer, ticket })),
      );
    return {
      key: step.id,
      version: [waits, graded?.id, question.prompt, question.hint],
      spoken: graded && spokenVerdict(graded),
      draw,
    };
  }

  function entries(events) {
    const steps = lessonSteps(events);
    const { asked, strays } = pairUp(steps);
    const shown = steps.map((step) => {
      const { id: key, name, result } = step;
      const pair = name === "next_question" && asked.get(result?.ticket);
      if (pair) return pair.step === step && !pair.graded?.typed && questionEntry(pair);
      // A verdict on a message comes after that message, and brings its card along.
      const answered = step.typed && [...asked.values()].find(({ graded }) => graded === step);
      if (answered) return questionEntry(answered);
      if (strays.has(step)) return { key, draw: () => verdict(step) };
      if (result?.finished)
        return { key, spoken: result.message, draw: () => notice("good", result.message) };
      if (name !== "set_level" || !result?.level) return unlessDirect(step);
      const spoken = t("levelSet", { ...result, theme: themeName(result.theme) });
      return { key, spoken, minor: true, draw: () => h("p.hint", spoken) };
    });
    const next = () =>
      button(".primary", { "data-next": true }, () => ask(), t("next"), icon("next"));
    const between = conversation.state.theme && !asked.has(waitingTicket());
    return [...shown, between && { key: "next", minor: true, draw: next }];
  }

  async function loadThemes() {
    try {
      themes = await request(`${conversation.userPath}/themes`);
      conversation.redraw();
    } catch (error) {
      showProblem(error, loadThemes);
    }
  }

  /** A question that was drawn in another language is shown in the page's. */
  async function translateQuestion() {
    translated = await request(`${conversation.path}/question`, { query: { lang } });
    conversation.redraw();
  }

  function start() {
    loadThemes();
    if (waitingTicket()) translateQuestion().catch(() => {}); // it stays as it was asked
  }

  const update = () => progress.update(themes);

  // An answer has counted for good, so no message can be taken back.
  return {
    rewrites: false,
    intro,
    entries,
    start,
    update,
    panel: progress.node,
    panelName: t("progress"),
  };
}
