import { button, h, introduction, notice, request, showProblem, unlessRefused } from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { lang } from "../../lib/language.js";
import { inBrowser } from "../../lib/stored.js";
import { unlessDirect } from "../../shell/entries.js";
import { lessonSteps } from "./pieces.js";
import { progressPanel } from "./progress.js";
import { questionCard, spokenVerdict, verdict } from "./question.js";
import { t, themeName } from "./texts.js";

const ASKING = ["next_question", "skip_question"];
const ANSWERING = ["answer_question", "show_answer"];

/**
 * Each ticket's last showing, with the steps that turned it over and that answered it;
 * and answers to unseen questions.
 */
function pairUp(steps) {
  const [asked, strays] = [new Map(), new Set()];
  let current = null;
  for (const step of steps) {
    if (ASKING.includes(step.name) && step.result?.ticket) {
      asked.set(step.result.ticket, (current = { step }));
    } else if (ANSWERING.includes(step.name) && step.result?.expected !== undefined) {
      if (current && !current.graded) current[step.result.revealed ? "turned" : "graded"] = step;
      else if (!step.result.revealed) strays.add(step);
    }
  }
  return { asked, strays };
}

/** A step in reply to a message comes after that message, and brings its card along. */
const placeOf = ({ step, turned, graded }) => [graded, turned].find((each) => each?.typed) ?? step;

export function tutorView(conversation, reveal) {
  let [themes, translated] = [[], null];
  let actionsSeen = conversation.done;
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

  function actionsOn({ ticket, self_graded: isCard, revealed }) {
    // Only a message reaches the model, which gives its view of a long answer.
    const isJudged = isCard && !revealed && conversation.app.hasModel;
    return {
      answer: (answer) =>
        isJudged
          ? conversation.send(t("declared", { answer })).then(reveal)
          : act("answer_question", { answer, ticket }),
      show: () => act("show_answer", { ticket }),
      skip: () => act("skip_question", { ticket }),
    };
  }

  function questionEntry({ step, turned, graded }) {
    const { ticket } = step.result;
    const waits = ticket === waitingTicket();
    const question = {
      ...step.result,
      ...(translated?.ticket === ticket && translated),
      ...(turned && { ...turned.result, level: step.result.level }),
    };
    return {
      key: step.id,
      version: [waits, turned?.id, graded?.id, question.prompt, question.hint],
      spoken: graded ? spokenVerdict(graded) : turned && `${t("expected")}: ${question.expected}`,
      draw: () => questionCard(question, graded, waits && actionsOn(question), conversation.userPath),
    };
  }

  function entries(events) {
    const steps = lessonSteps(events);
    const { asked, strays } = pairUp(steps);
    const cards = new Map([...asked.values()].map((each) => [placeOf(each), each]));
    const shown = steps.map((step) => {
      const { id: key, name, result } = step;
      if (cards.has(step)) return questionEntry(cards.get(step));
      if (strays.has(step)) return { key, draw: () => verdict(step, undefined, conversation.userPath) };
      if (result?.ticket || result?.expected !== undefined) return null; // it is on its card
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

  /** A trainer may have imported a theme meanwhile. */
  function lookAgain() {
    if (!progress.node.isConnected) return removeEventListener("focus", lookAgain);
    progress.refresh();
    request(`${conversation.userPath}/themes`, { once: true }).then(
      (now) => ((themes = now), conversation.redraw()),
      () => {}, // the page itself tells of an outage
    );
  }

  /** A question that was drawn in another language is shown in the page's. */
  async function translateQuestion() {
    translated = await request(`${conversation.path}/question`, { query: { lang } });
    conversation.redraw();
  }

  function start() {
    loadThemes();
    addEventListener("focus", lookAgain);
    if (waitingTicket()) translateQuestion().catch(() => {}); // it stays as it was asked
  }

  /** "En français" in a message changes the page's language too, or the page would undo it. */
  function followLanguage() {
    const { "user:lang": chosen, lang: current } = conversation.state;
    if (conversation.busy || conversation.done === actionsSeen) return;
    actionsSeen = conversation.done;
    if (chosen && chosen === current && chosen !== lang) {
      inBrowser.set("lang", chosen);
      location.reload();
    }
  }

  function update() {
    progress.update(themes);
    followLanguage();
  }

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
