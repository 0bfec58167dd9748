// A theme's questions with their answers, to correct or to withdraw.

import { button, field, form, h, notice, redraw, request, showProblem } from "../../../kit.js";
import { icon } from "../../../lib/icons.js";
import { lang } from "../../../lib/language.js";
import { badge, options } from "../../../lib/widgets.js";
import { picturesOf } from "../pictures.js";
import { themeName } from "../texts.js";
import { editor } from "./editor.js";
import { t } from "./texts.js";

const PAGE = 25;

function choose(label, values, value, onchange) {
  const pairs = values.map((each) => [each, t(each)]);
  const select = h("select", { onchange: () => onchange(select.value) }, options(pairs));
  select.value = value;
  return field(t(label), select);
}

function answerRow({ text, match, credit }, kind) {
  const words = kind === "truefalse" ? t(text) : match ? `${text} → ${match}` : text;
  const isRight = credit > 0 && text !== "";
  return h(
    isRight ? "li" : "li.missing",
    icon(isRight ? "check" : "close"),
    h("span.unseen", t(isRight ? "rightOne" : "wrongOne")),
    h("span", words),
    credit > 0 && credit < 1 && badge("neutral", `${Math.round(credit * 100)} %`),
  );
}

function summary(question, owner) {
  const { theme, notion, kind, answers, suspect, learners, given } = question;
  return [
    h("p.eyebrow", [themeName(theme), t("atLevel", question), notion].filter(Boolean).join(" · ")),
    h("h3.said", question.prompt),
    picturesOf(owner, question.pictures),
    question.code && h("pre", question.code),
    h("ul.trainer-answers", answers.map((answer) => answerRow(answer, kind))),
    picturesOf(owner, question.answer_pictures),
    question.explanation && h("p.hint.said", question.explanation),
    learners > 0 && h("p.hint", t("attempts", question), given && ` ${t("given", question)}`),
    suspect && h("p", badge("warn", t("suspect"))),
  ];
}

export function questionsSection(desk, wishes) {
  const query = { theme: desk.theme, lang, only: wishes.only ?? "all", search: "", offset: 0 };
  const [list, told] = [h("div.stack"), h("div", { role: "status" })];
  const put = (url, json) => request(`${desk.path}/${url}`, { method: "PUT", json, query: { lang } });
  let loads = 0;

  async function load(changes = {}) {
    Object.assign(query, changes);
    const mine = ++loads;
    try {
      const page = await request(`${desk.path}/questions`, { query });
      if (mine !== loads) return;
      if (query.offset > 0 && page.questions.length === 0) return load({ offset: 0 });
      redraw(list, page.questions.map(card), pager(page));
    } catch (error) {
      showProblem(error, load);
    }
  }

  function pager({ total, questions }) {
    if (!total) return h("p.hint", t("noQuestion"));
    const [first, last] = [query.offset + 1, query.offset + questions.length];
    const turn = (name, step) =>
      button("", () => load({ offset: query.offset + step }).then(() => told.scrollIntoView()), t(name));
    return h(
      "div.actions",
      first > 1 && turn("previous", -PAGE),
      h("p.hint", t("range", { first, last, total })),
      last < total && turn("next", PAGE),
    );
  }

  function card(question) {
    const { id, withdrawn } = question;
    const node = h("section.card", { "aria-label": question.prompt.slice(0, 100) });

    async function save(correction) {
      await put(`questions/${id}`, correction);
      redraw(told, notice("good", t("saved")));
      await load();
    }

    async function toggle() {
      try {
        await put(`questions/${id}/withdrawn`, { withdrawn: !withdrawn });
      } catch (error) {
        return showProblem(error);
      }
      redraw(told, notice("good", t(withdrawn ? "wasRestored" : "wasWithdrawn")));
      await load();
    }

    function edit() {
      redraw(node, editor(question, save, show));
      node.querySelector("textarea").focus();
    }

    function show() {
      const actions = h(
        "div.actions",
        button("", { "data-key": id }, edit, icon("pencil"), t("correct")),
        button("", toggle, t(withdrawn ? "restore" : "withdraw")),
        question.is_card && badge("neutral", t("card")),
        question.corrected && badge("neutral", t("corrected")),
      );
      redraw(node, summary(question, desk.owner), actions);
    }

    show();
    return node;
  }

  async function setAnswers(answers) {
    await put("themes", { theme: desk.theme, answers }).catch(showProblem);
    await Promise.all([desk.loadThemes(), load()]);
  }

  const find = () => load({ search: search.value, offset: 0 });
  const search = h("input", { type: "search", maxlength: 200, onchange: find });
  const setting = desk.themes.find(({ theme }) => theme === desk.theme)?.answers;
  load();
  return [
    form(
      ".fields",
      find,
      field(t("search"), search),
      choose("only", ["all", "suspect", "withdrawn"], query.only, (only) => load({ only, offset: 0 })),
      setting && choose("answersAre", ["words", "code"], setting, setAnswers),
    ),
    told,
    list,
  ];
}
