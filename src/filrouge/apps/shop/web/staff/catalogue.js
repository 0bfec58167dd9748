import { field, filePicker, form, h, notice, redraw } from "../../../kit.js";
import { money } from "../../../lib/format.js";
import { listing } from "./listing.js";
import { t } from "./texts.js";

export function catalogueSection(office) {
  const search = h("input", { type: "search", maxlength: 200 });
  const outcome = h("div", { role: "status" });

  function row(item, { currency }) {
    const limits = { min: 0, max: 1e9, placeholder: t("uncounted") };
    const naming = { "aria-label": t("stockOf", item), "data-key": item.sku };
    const units = h("input", { type: "number", value: item.stock, ...limits, ...naming });
    const told = h("output.hint");
    let seen = item.stock;

    async function save() {
      const json = { sku: item.sku, stock: units.value === "" ? null : Number(units.value), seen };
      const saved = await office.change("items", { method: "PATCH", json });
      told.textContent = saved ? t("saved") : "";
      if (saved) seen = saved.stock;
      else await rows.load();
    }

    return h(
      "li.office-row",
      h("div", h("span", item.name), h("small", `${item.sku} · ${money(item.price, currency)} `, told)),
      form(".office-line", save, units, h("button", t("save"))),
    );
  }

  async function receive(file) {
    redraw(outcome);
    const counts = await office.importFile(file, { kind: "catalogue" });
    if (counts) redraw(outcome, notice("good", t("imported", counts)));
    await rows.load(0);
    return counts;
  }

  const rows = listing(office, "items", () => ({ search: search.value }), row);
  const finding = form(
    ".office-line",
    () => rows.load(0),
    field(t("findItems"), search),
    h("button.primary", t("search")),
  );
  const picker = filePicker(t("import"), t("importHint"), receive);
  return { node: h("div.stack", picker, outcome, finding, rows.node) };
}
