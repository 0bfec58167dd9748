// The three forms under the thread: upload, SQL and plot.

import { field, filePicker, form, h, notice, previewFile, redraw, whenChanged } from "../../kit.js";
import { fileSize } from "../../lib/format.js";
import { options } from "../../lib/widgets.js";
import { draftArea } from "../../shell/dock.js";
import { t } from "./texts.js";

const isNumber = (type) => type === "integer" || type === "number";
const isOrdered = (type) => isNumber(type) || type.startsWith("date");
const same = (values) => values.map((value) => [value, value]);

/** The datasets that have a file, as `[name, dataset]`, the latest last. */
export const openedIn = (state) =>
  Object.entries(state.datasets ?? {}).filter(([, { table }]) => table);

function refusalEntry({ key, name, cause }) {
  const headline = t("notImported", { name });
  return { key, spoken: headline, draw: () => notice("bad", h("strong", headline), " ", cause) };
}

export function uploadForm(conversation, reveal) {
  let [refused, count] = [[], 0];

  /** A refused file keeps its notice, and the files after it go on. */
  async function send(file) {
    const { options, refusal } = await previewFile(conversation, file);
    const uploaded = options && (await conversation.upload(file, options));
    const cause = refusal ?? (options && !uploaded && t("notStored"));
    refused = refused.filter(({ name }) => name !== file.name);
    if (cause) refused.push({ key: `refused-${++count}`, name: file.name, cause });
    conversation.listener.changed();
    if (uploaded || cause) reveal();
    return true;
  }

  const picker = filePicker(
    t("choose"),
    t("formats", { size: fileSize(conversation.me.maxUploadBytes) }),
    send,
  );
  return { label: t("upload"), node: picker, refusals: () => refused.map(refusalEntry) };
}

export function sqlForm(conversation) {
  const attributes = {
    class: "code",
    "aria-label": t("statement"),
    spellcheck: "false",
    autocapitalize: "off",
  };
  const area = draftArea(
    conversation,
    "sql",
    attributes,
    (event) => event.ctrlKey || event.metaKey,
  );
  const run = () => conversation.call("query", { sql: area.value.trim() || area.placeholder });
  const update = () => {
    area.placeholder = `SELECT * FROM ${openedIn(conversation.state).at(-1)?.[1].table ?? "…"} LIMIT 10`;
  };
  const submit = h("button.primary", { title: t("shortcut") }, t("run"));
  return { label: t("sql"), node: form(".bar", run, area, submit), update };
}

export function plotForm(conversation) {
  const kinds = ["bar", "histogram", "line", "scatter"].map((name) => [name, t(name)]);
  const kind = h("select", { name: "kind", onchange: offerColumns }, options(kinds));
  const dataset = h("select", { name: "dataset", required: true, onchange: offerColumns });
  const [x, y] = [h("select", { name: "x", required: true }), h("select", { name: "y" })];

  function offer(select, pairs) {
    const chosen = select.value;
    redraw(select, options(pairs));
    if (pairs.some(([value]) => value === chosen)) select.value = chosen;
  }

  function offerColumns() {
    const columns = Object.entries(conversation.state.datasets?.[dataset.value]?.columns ?? {});
    const named = (fits) => same(columns.filter(([, type]) => fits(type)).map(([name]) => name));
    const scatters = kind.value === "scatter";
    offer(x, named(scatters || kind.value === "histogram" ? isOrdered : () => true));
    offer(y, [
      ...(scatters ? [] : [["", t("countRows")]]),
      ...(kind.value === "histogram" ? [] : named(isNumber)),
    ]);
  }

  const offerDatasets = whenChanged((opened) => {
    redraw(dataset, options(same(opened.map(([name]) => name).reverse())));
    offerColumns();
  });

  const node = form(
    ".fields",
    (data) => conversation.call("plot", Object.fromEntries(data)),
    [field(t("dataset"), dataset), field(t("kind"), kind), field("X", x), field("Y", y)],
    h("button.primary", t("draw")),
  );
  return { label: t("plot"), node, update: () => offerDatasets(openedIn(conversation.state)) };
}
