// The preview of a file: what the server understood, corrected by the user before it is stored.

import { request } from "../api/client.js";
import { h, redraw } from "../lib/dom.js";
import { fileSize } from "../lib/format.js";
import { lang } from "../lib/language.js";
import { button, notice, table } from "../lib/widgets.js";
import { columnFields, optionFields, queryOf } from "./preview-fields.js";
import { t } from "./preview-texts.js";

/**
 * Shows how `file` would be read. Resolves to `{options}`, for `conversation.upload`, once the
 * user accepts; otherwise to `{refusal}`, a sentence, or to `{}` if they only changed their mind.
 * The corrections last as long as the dialog, so the next file starts with none.
 */
export async function previewFile(conversation, file, given = {}) {
  const most = conversation.me.maxUploadBytes;
  if (file.size > most)
    return { refusal: t("tooLarge", { size: fileSize(file.size), most: fileSize(most) }) };
  const chosen = { columns: {}, choices: {} };
  const options = () => ({ ...given, ...queryOf(chosen), lang });
  const read = () =>
    request(`${conversation.path}/uploads/preview`, {
      file,
      query: { ...options(), name: file.name },
    }).catch((error) => ({ failure: error.message || t("failed") }));

  let answer = await read();
  if (answer.failure) return { refusal: answer.failure };
  if (!answer.account && !answer.refusal) return { options: options() }; // nothing to show

  const body = h("div.stack");
  const accept = button(".primary", () => dialog.close("yes"), t("accept"));
  const cancel = button("", () => dialog.close(), t("cancel"));
  const heading = h("h2", { tabindex: -1, autofocus: true }, file.name);
  const dialog = h(
    "dialog.preview",
    { "aria-label": t("title", file) },
    h("header", heading, h("p", t("lead"))),
    body,
    h("div.actions", cancel, accept),
  );

  let account = answer.account;
  let latest = 0;
  async function readAgain() {
    const mine = ++latest;
    accept.disabled = true; // what is shown is not yet what would be stored
    body.setAttribute("aria-busy", "true");
    const next = await read();
    if (mine !== latest) return;
    answer = next.failure ? { refusal: { cause: next.failure, options: [] } } : next;
    account = answer.account ?? account; // its fields are the way back
    draw();
  }

  function draw() {
    const { refusal } = answer;
    const told = refusal ? [refusal] : account.notices;
    const named = new Set(told.flatMap((message) => message.options));
    const state = { account, chosen, named, changed: readAgain };
    const [columns, settings] = [columnFields(state), optionFields(state)];
    const labels = { ...settings.labels, ...columns.labels };
    const advice = (message) => {
      const fields = [...new Set(message.options.map((name) => labels[name]).filter(Boolean))];
      return fields.length ? ` ${t("see", { fields: fields.join(", ") })}` : "";
    };
    // What is being typed in another field outlives the answer to the last change.
    const typing = body.contains(document.activeElement) && document.activeElement;
    redraw(
      body,
      h(
        "div.stack",
        { role: refusal ? "alert" : "status" },
        told.map((message) => notice(refusal ? "bad" : "warn", message.cause, advice(message))),
      ),
      !refusal && unused(account),
      account && firstRows(account, refusal),
      columns.node,
      settings.node,
    );
    if (typing.tagName === "INPUT" && document.activeElement.tagName === "INPUT")
      document.activeElement.value = typing.value;
    body.removeAttribute("aria-busy");
    accept.disabled = Boolean(refusal);
  }

  draw();
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  if (dialog.returnValue === "yes") return { options: options() };
  return answer.refusal ? { refusal: answer.refusal.cause } : {};
}

function unused({ unused_columns: names }) {
  return names.length > 0 && notice("warn", t("unusedColumns", { names: names.join(", ") }));
}

function firstRows({ first_rows: first, rows, unit }, refused) {
  const count = [t("used", { rows }), unit && t("unit", { unit })].filter(Boolean).join(" · ");
  const shown = first.rows.length > 0 && first.header.length > 0;
  return h(
    "section",
    (shown || !refused) && h("h3", t(refused ? "asWritten" : "understood")),
    !refused && h("p.hint", count),
    shown && table(first.header, first.rows),
  );
}
