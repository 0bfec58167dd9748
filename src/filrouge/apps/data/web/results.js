// What a query and a plot give.

import { button, download, h, notice, saveAs, table } from "../../kit.js";
import { path } from "../../api/client.js";
import { figure } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { written } from "./numbers.js";
import { saveButtons } from "./saving.js";
import { t } from "./texts.js";

// Every digit, and no grouping: a number may be a year or a code.
const EXACT = { maximumSignificantDigits: 17, useGrouping: false };

function grid(headers, rows) {
  const numeric = headers.map((_, index) => rows.some((row) => typeof row[index] === "number"));
  const cell = (value) => (value === null ? h("small", "NULL") : figure(value, EXACT));
  return table(
    headers,
    rows.map((row) => row.map(cell)),
    numeric,
  );
}

const notices = ({ notices = [] }) => notices.map((text) => notice("warn", text));

export const rowsTold = ({ rows, truncated }) =>
  t(truncated ? "truncated" : "rowCount", { count: rows.length });

export function queryCard(conversation, { args, result }) {
  const sql = String(result.sql ?? args.sql ?? "");
  const outcome = result.error
    ? notice("bad", h("p.said", String(result.error)))
    : [
        grid(result.columns, result.rows),
        h("p.hint", rowsTold(result)),
        saveButtons(conversation, t("saveResult"), t("result"), { sql }),
      ];
  return h(
    "div.card.query",
    h("pre", { tabindex: 0 }, sql),
    notices(result),
    outcome,
  );
}

export const plotTitle = (plot) => t("plotOf", { ...plot, kind: t(plot.kind) });

/** An `img` cannot send the token, so the image is fetched first. */
export function plotCard(conversation, plot) {
  const image = h("img", { alt: plotTitle(plot), width: 990, height: 605 });
  const fetched = download(`${conversation.userPath}/${path("plots", plot.plot_id)}`);
  const save = button(
    ".plain",
    async () => saveAs(`${plot.kind}.png`, await fetched),
    icon("download"),
    t("save"),
  );
  fetched.then(
    (file) => {
      const reader = new FileReader();
      reader.onload = () => (image.src = reader.result);
      reader.readAsDataURL(file);
    },
    (error) => {
      image.replaceWith(
        error.code === "not_found" ? h("p.hint", t("plotGone")) : notice("warn", t("plotFailed")),
      );
      save.remove();
    },
  );
  const rows = plot.points?.map((point) => [
    point
      .slice(0, -1)
      .map((value) => written(value, { groupedFrom: 10_000 }))
      .join(" – "),
    point.at(-1),
  ]);
  const figures = rows && h("details", h("summary", t("figures")), grid([plot.x, plot.y], rows));
  return h("figure.card.plot", image, notices(plot), figures, save);
}
