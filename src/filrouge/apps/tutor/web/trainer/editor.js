// The form in which a trainer corrects one question.

import { button, field, form, h, notice, redraw } from "../../../kit.js";
import { iconButton, options } from "../../../lib/widgets.js";
import { t } from "./texts.js";

const LEVELS = [1, 2, 3, 4, 5].map((level) => [level, level]);

/** A control that writes what it holds into `target[name]`. */
function bound(tag, target, name, attributes = {}, ...children) {
  const node = h(tag, { ...attributes, oninput: () => (target[name] = node.value) }, children);
  node.value = target[name] ?? "";
  return node;
}

function answerList(kind, answers) {
  const node = h("ul.trainer-answers");
  const isFixed = kind === "truefalse";

  function row(answer, index) {
    const named = (name) => t(name, { number: index + 1 });
    const labelled = (name) => ({ "aria-label": named(name), "data-key": `${name} ${index}` });
    const onchange = () => {
      // With one right choice, ticking another moves the tick.
      const isSingle = ["choice", "truefalse"].includes(kind) && box.checked;
      for (const other of isSingle ? answers : []) other.credit = Math.min(other.credit, 0);
      answer.credit = Number(box.checked);
      draw();
    };
    const box = h("input", { type: "checkbox", checked: answer.credit > 0, onchange, ...labelled("rightN") });
    const remove = () => {
      answers.splice(index, 1);
      draw();
    };
    return h(
      "li",
      kind !== "matching" && box,
      isFixed ? t(answer.text) : bound("textarea", answer, "text", { rows: 1, ...labelled("answerN") }),
      kind === "matching" && bound("textarea", answer, "match", { rows: 1, ...labelled("matchN") }),
      !isFixed && iconButton("trash", named("removeN"), remove),
    );
  }

  function add() {
    answers.push({ text: "", match: "", credit: ["choice", "multiple"].includes(kind) ? 0 : 1 });
    draw();
    node.lastChild.querySelector("textarea").focus();
  }

  const draw = () => redraw(node, answers.map(row));
  draw();
  const legend = h("legend.hint", t(kind === "matching" ? "pairs" : "tickRight"));
  return h("fieldset", legend, node, !isFixed && button(".plain", add, t("add")));
}

/** `save(correction)` rejects with the server's refusal, which is shown beside the form. */
export function editor(question, save, cancel) {
  const { version, prompt, explanation, notion, level, kind, self_graded: byLearner } = question;
  const draft = { version, prompt, explanation, notion, level, byLearner: String(byLearner ?? "") };
  const answers = question.answers.map((answer) => ({ ...answer }));
  const refusal = h("div", { role: "alert" });

  async function submit() {
    const { level, byLearner, ...texts } = draft;
    const selfGraded = byLearner ? byLearner === "true" : null;
    try {
      await save({ ...texts, answers, level: Number(level) || null, self_graded: selfGraded });
    } catch (error) {
      redraw(refusal, notice("bad", error.message || t("notSaved")));
    }
  }

  const graders = [
    ["", t("byLength")],
    ["false", t("byTutor")],
    ["true", t("byLearner")],
  ];
  return form(
    ".stack",
    submit,
    field(t("prompt"), bound("textarea", draft, "prompt", { required: true })),
    question.code && h("pre", question.code),
    answerList(kind, answers),
    field(t("explanation"), bound("textarea", draft, "explanation")),
    h(
      "div.fields",
      field(t("notion"), bound("input", draft, "notion")),
      field(t("level"), bound("select", draft, "level", {}, options([["", t("learnt")], ...LEVELS]))),
      ["short", "word"].includes(kind) &&
        field(t("gradedBy"), bound("select", draft, "byLearner", {}, options(graders))),
    ),
    refusal,
    h("div.actions", h("button.primary", t("save")), button("", { "data-key": question.id }, cancel, t("cancel"))),
  );
}
