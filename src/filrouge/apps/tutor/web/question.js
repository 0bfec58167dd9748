// A question's card: the controls of its kind while it waits, then the verdict.

import { button, field, form, h } from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { badge, options } from "../../lib/widgets.js";
import { t, themeName } from "./texts.js";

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

function matching({ items, choices }, answer) {
  const pairs = [["", t("choose")], ...choices.map(({ label, text }) => [label, text])];
  const rows = items.map((item) =>
    field(item, h("select", { name: "match", required: true }, options(pairs))),
  );
  return form(
    ".stack",
    (data) => answer(data.getAll("match").join(" ")),
    h("div.matching", rows),
    submit(),
  );
}

function typed({ ticket, hint, code }, answer) {
  const input = h(code ? "input.code" : "input", {
    name: "answer",
    required: true,
    maxlength: 2000,
    placeholder: hint,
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
  return [`${t(result.correct ? "right" : "wrong")}.`, correction, result.explanation, change].join(
    " ",
  );
}

export function verdict({ args, result }, question) {
  const { correct, credit, misspelt, expected, feedback, explanation, change, retired } = result;
  const pair = (name, text) => h("div", h("dt", t(name)), h("dd", text));
  return h(
    `div.verdict.${correct ? "good" : "bad"}`,
    h(
      "header",
      h("strong", icon(correct ? "check" : "close"), t(correct ? "right" : "wrong")),
      credit > 0 &&
        credit < 1 &&
        badge("neutral", t("credit", { percent: Math.round(credit * 100) })),
      change && badge("neutral", t(change, result)),
      retired && badge("neutral", t("retired")),
    ),
    h(
      "dl",
      pair("given", inWords(String(args.answer ?? ""), question)),
      (credit < 1 || misspelt) && pair(misspelt ? "spelling" : "expected", expected),
    ),
    [feedback, explanation].map((text) => text && h("p.said", text)),
  );
}

/** `graded` is the step that answered it. `answer` is given only while it waits. */
export function questionCard(question, graded, answer) {
  const { ticket, theme, stage, kind, prompt, code } = question;
  return h(
    "section.card.question",
    { "data-kind": kind },
    h("p.eyebrow", [themeName(theme), t("level", question), t(stage)].join(" · ")),
    h(
      "div.stack",
      { id: `asked-${ticket}` },
      h("h2.said", prompt),
      code && h("pre", { tabindex: 0 }, code),
    ),
    graded && verdict(graded, question),
    !graded &&
      (answer ? (CONTROLS[kind] ?? typed)(question, answer) : h("p.hint", t("unanswered"))),
  );
}
