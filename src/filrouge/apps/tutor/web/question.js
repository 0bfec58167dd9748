// A question's card: the controls of its kind while it waits, then the verdict.

import { button, field, form, h } from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { badge, options } from "../../lib/widgets.js";
import { picturesOf } from "./pictures.js";
import { t, themeName } from "./texts.js";

const LONGEST_IN_A_LIST = 24;

const submit = () => h("button.primary", t("check"));
const labelled = ({ label, text }) => [h("kbd", label), " ", h("span", text)];

function oneChoice({ choices }, answer) {
  const buttons = choices.map((choice) =>
    button(".choice", () => answer(choice.label), labelled(choice)),
  );
  return h("div.choices", buttons);
}

function severalChoices({ choices }, answer) {
  const boxes = choices.map(({ label }) =>
    h("input", { type: "checkbox", name: "choice", value: label }),
  );
  const onchange = () =>
    boxes[0].setCustomValidity(boxes.some((box) => box.checked) ? "" : t("tickOne"));
  onchange();
  const rows = choices.map(({ text }, index) => h("label.choice", boxes[index], h("span", text)));
  const group = h("fieldset", { onchange }, h("legend.hint", t("tickAll")), h("div.choices", rows));
  return form(".stack", (data) => answer(data.getAll("choice").join(" ")), group, submit());
}

/** A closed list cuts a long choice short, so the one that is chosen is also written out. */
function matching({ items, choices }, answer) {
  const pairs = [["", t("choose")], ...choices.map(({ label, text }) => [label, text])];
  const rows = items.map((item) => {
    const whole = h("p.hint", { "aria-hidden": true });
    const onchange = () => {
      const text = select.value ? select.selectedOptions[0].text : "";
      whole.textContent = text.length > LONGEST_IN_A_LIST ? text : "";
    };
    const select = h("select", { name: "match", required: true, onchange }, options(pairs));
    return h("div", field(item, select), whole);
  });
  return form(
    ".stack",
    (data) => answer(data.getAll("match").join(" ")),
    h("div.matching", rows),
    submit(),
  );
}

function typed({ ticket, hint, code, self_graded: isCard }, answer) {
  const input = h(code ? "input.code" : "input", {
    name: "answer",
    required: true,
    maxlength: 2000,
    placeholder: isCard ? t("typeOrShow") : hint,
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    "aria-label": t("answer"),
    "aria-describedby": `asked-${ticket}`,
    "data-next": true,
  });
  return form(".bar", (data) => answer(data.get("answer")), input, submit());
}

const CONTROLS = { choice: oneChoice, truefalse: oneChoice, multiple: severalChoices, matching };

/** The texts of the labels that were sent. An answer typed to a model is shown as it was. */
function inWords(given, { choices = [], items = [] } = {}) {
  const named = given
    .split(" ")
    .map((label) => choices.find((choice) => choice.label === label)?.text);
  if (!named.every(Boolean)) return given;
  return named.map((text, index) => (items[index] ? `${items[index]} → ${text}` : text)).join("; ");
}

export function spokenVerdict({ result }) {
  const correction = result.correct ? "" : `${t("expected")}: ${result.expected}.`;
  const change = result.change ? t(result.change, result) : "";
  return [`${t(headline(result))}.`, correction, result.explanation, change].join(" ");
}

function headline({ correct, self_graded: byLearner }) {
  if (byLearner) return correct ? "known" : "unknown";
  return correct ? "right" : "wrong";
}

const pair = (name, text) => text && h("div", h("dt", t(name)), h("dd", text));

export function verdict({ args, result }, question, owner) {
  const { correct, credit, misspelt, variant, expected, change, retired } = result;
  const given = result.self_graded ? question?.given : inWords(String(args.answer ?? ""), question);
  const shown = misspelt ? "spelling" : variant ? "fullForm" : "expected";
  return h(
    `div.verdict.${correct ? "good" : "bad"}`,
    h(
      "header",
      h("strong", icon(correct ? "check" : "close"), t(headline(result))),
      credit > 0 &&
        credit < 1 &&
        badge("neutral", t("credit", { percent: Math.round(credit * 100) })),
      change && badge("neutral", t(change, result)),
      retired && badge("neutral", t("retired")),
    ),
    h(
      "dl",
      pair("given", given),
      (credit < 1 || misspelt || variant || result.self_graded) && pair(shown, expected),
    ),
    picturesOf(owner, result.answer_pictures),
    [result.feedback, result.explanation].map((text) => text && h("p.said", text)),
  );
}

function backOfCard({ given, expected, explanation, answer_pictures: pictures }, owner) {
  return h(
    "div.verdict.neutral",
    h("dl", pair("given", given), pair("expected", expected)),
    picturesOf(owner, pictures),
    explanation && h("p.said", explanation),
  );
}

function controls(question, { answer, show, skip }) {
  if (question.revealed)
    return h(
      "div.actions",
      { role: "group", "aria-label": t("didYouKnow") },
      button("", { "data-next": true }, () => answer("no"), icon("close"), t("didNot")),
      button("", () => answer("yes"), icon("check"), t("did")),
    );
  return [
    (CONTROLS[question.kind] ?? typed)(question, answer),
    h(
      "div.actions.ways-out",
      button(question.self_graded ? "" : ".plain", show, t(question.self_graded ? "show" : "giveUp")),
      button(".plain", skip, t("skip")),
    ),
  ];
}

/**
 * `graded` is the step that answered it. `actions` are given only while it waits.
 * `owner` is the start of the learner's URLs.
 */
export function questionCard(question, graded, actions, owner) {
  const { ticket, theme, stage, kind, prompt, code, pictures, revealed } = question;
  return h(
    "section.card.question",
    { "data-kind": kind },
    h("p.eyebrow", [themeName(theme), t("level", question), t(stage)].join(" · ")),
    h(
      "div.stack",
      { id: `asked-${ticket}` },
      h("h2.said", prompt),
      picturesOf(owner, pictures),
      code && h("pre", { tabindex: 0 }, code),
    ),
    graded && verdict(graded, question, owner),
    !graded && revealed && backOfCard(question, owner),
    !graded && (actions ? controls(question, actions) : h("p.hint", t("unanswered"))),
  );
}
