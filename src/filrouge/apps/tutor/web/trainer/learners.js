// The report on screen: levels, the notions most missed, and who is overdue.

import {
  button,
  download,
  h,
  notice,
  redraw,
  request,
  saveAs,
  showProblem,
  table,
} from "../../../kit.js";
import { icon } from "../../../lib/icons.js";
import { lang } from "../../../lib/language.js";
import { themeName } from "../texts.js";
import { t } from "./texts.js";

const MOST_ROWS = 500;
const COLUMNS = {
  levels: ["learner", "theme", "level", "right", "wrong", "to_review", "last_answer"],
  most_missed: ["notion", "theme", "misses", "learners"],
  overdue: ["learner", "theme", "due", "days_late"],
};

function cell(line, column) {
  if (column === "theme") return themeName(line.theme);
  return column === "level" && !line.placed ? t("provisional", line) : line[column];
}

function part(name, lines) {
  const columns = COLUMNS[name];
  const rows = lines.slice(0, MOST_ROWS).map((line) => columns.map((each) => cell(line, each)));
  const numeric = columns.map((column) => typeof lines[0]?.[column] === "number");
  return h(
    "section.card",
    { "aria-label": t(name) },
    h("h2", t(name)),
    rows.length > 0
      ? table(columns.map((column) => t(column)), rows, numeric)
      : h("p.hint", t(name === "levels" ? "nobody" : "none")),
    rows.length < lines.length && h("p.hint", t("firstRows", { shown: rows.length, count: lines.length })),
  );
}

export function learnersSection({ path, theme, open }) {
  const [node, query] = [h("div.stack"), { theme, lang }];
  const saving = (kind) => {
    const save = (blob) => saveAs(`report.${kind}`, blob);
    const action = () => download(`${path}/report.${kind}`, { query }).then(save, showProblem);
    return button("", action, icon("download"), t(kind));
  };

  function draw(report) {
    const check = button(".plain", () => open("questions", { only: "suspect" }), t("check"));
    const count = report.suspect.length;
    redraw(
      node,
      count > 0 && notice("warn", h("p", t("suspects", { count })), check),
      Object.keys(COLUMNS).map((name) => part(name, report[name])),
      h("div.actions", saving("csv"), saving("html")),
    );
  }

  const load = () =>
    request(`${path}/report`, { query }).then(draw, (error) => showProblem(error, load));
  load();
  return node;
}
