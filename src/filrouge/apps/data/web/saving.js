import { button, download, h, saveAs, showProblem } from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { t } from "./texts.js";

const FORMATS = { csv: "CSV", xlsx: "xlsx", parquet: "Parquet" };

/** One button for each format. `source` is `{sql}` or `{dataset}`. */
export function saveButtons(conversation, label, stem, source) {
  async function save(format) {
    try {
      const file = await download(`${conversation.path}/export`, { json: { ...source, format } });
      saveAs(`${stem}.${format}`, file);
    } catch (error) {
      showProblem(error, () => save(format));
    }
  }
  const buttons = Object.entries(FORMATS).map(([format, name]) =>
    button(".plain", { "aria-label": t("saveAs", { label, name }) }, () => save(format), name),
  );
  return h("div.offers", icon("download"), h("small", label), buttons);
}
