// The supplier's documents: added through a preview, then corrected, refiled or removed.

import {
  button,
  field,
  filePicker,
  form,
  h,
  notice,
  previewFile,
  redraw,
  request,
  showProblem,
} from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { lang } from "../../lib/language.js";
import { askedFor, confirmed, options } from "../../lib/widgets.js";
import { amountsTable } from "./report.js";
import { t } from "./texts.js";

const KINDS = ["balance_sheet", "checklist", "notes", "sanctions"];
const CORRECTABLE = [
  ...["total_assets", "current_assets", "equity", "retained_earnings", "total_liabilities"],
  ...["current_liabilities", "revenue", "ebit", "net_income"],
  ...["earlier_revenue", "earlier_net_income", "year"],
];

/** Resolves to whether the file was accepted and stored. */
export async function importFile(conversation, file, kind) {
  const { options: chosen, refusal } = await previewFile(conversation, file, { kind });
  if (refusal) showProblem({ code: "invalid_input", message: refusal });
  return Boolean(chosen && (await conversation.upload(file, chosen)));
}

/** A wide dialog, which is removed once it is closed. */
export function openDialog(title, lead, body, ...actions) {
  const dialog = h(
    "dialog.preview",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("header", h("h2", { tabindex: -1, autofocus: true }, title), h("p", lead)),
    body,
    h(
      "div.actions",
      button("", () => dialog.close(), t("close")),
      actions,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function documentsPanel(conversation) {
  const list = h("ul.files.papers");
  const kind = h("select", options(KINDS.map((name) => [name, t(name)])));
  const url = `${conversation.path}/documents`;
  const change = (name, method, json) => request(url, { method, json, query: { name, lang } });

  async function load() {
    if (!conversation.exists) return;
    await request(url, { query: { lang } }).then(
      (papers) => redraw(list, papers.map(item)),
      showProblem,
    );
  }

  function correct({ name, accounts, problems }) {
    const refused = h("div", { role: "alert" });
    const known = Object.fromEntries(accounts.amounts.map((row) => [row.item, row.value]));
    known.year = accounts.year;
    const save = async (data) => {
      const amounts = Object.fromEntries([...data].filter(([, text]) => text.trim()));
      await change(name, "PATCH", { amounts }).then(
        () => (dialog.close(), load()),
        (error) => redraw(refused, notice("bad", error.message || t("unreachable"))),
      );
    };
    const inputs = CORRECTABLE.map((key) =>
      field(t(key), h("input", { name: key, maxlength: 30, placeholder: known[key] })),
    );
    const fields = form(".stack", save, h("div.settings", inputs), refused);
    fields.id = "corrections";
    const warnings = problems.map((text) => notice("warn", text));
    const body = h("div.stack", warnings, amountsTable(accounts), fields);
    const submit = h("button.primary", { form: fields.id }, t("saveAmounts"));
    const dialog = openDialog(name, t("correctLead"), body, submit);
  }

  async function refile({ name }) {
    const supplier = await askedFor(t("refileTitle", { name }), t("itsSiren"), "", 30, t("refile"));
    if (supplier) await change(name, "PATCH", { supplier }).then(load, showProblem);
  }

  async function remove({ name }) {
    if (await confirmed(t("removeTitle", { name }), t("removeLead"), t("remove")))
      await change(name, "DELETE").then(load, showProblem);
  }

  function item(paper) {
    const action = (verb, act) =>
      button(".plain", { "aria-label": `${t(verb)} ${paper.name}` }, () => act(paper), t(verb));
    return h(
      "li",
      icon("file"),
      h(
        "div",
        h("span", paper.name),
        h("small", t(paper.kind), paper.accounts?.year && ` · ${paper.accounts.year}`),
        paper.problems.map((text) => h("small.doubt", text)),
        h(
          "p",
          paper.accounts && action("correct", correct),
          action("refile", refile),
          action("remove", remove),
        ),
      ),
    );
  }

  async function add(file) {
    const added = await importFile(conversation, file, kind.value);
    if (added) await load();
    return added;
  }

  const node = h(
    "section",
    { "aria-label": t("documents") },
    h("h2", t("documents")),
    h("p.hint", t("documentsLead")),
    field(t("kind"), kind),
    filePicker(t("choose"), t("drop"), add),
    list,
  );
  return { node, load };
}
