import { button, h } from "../../kit.js";
import { money } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { badge } from "../../lib/widgets.js";
import { t } from "./texts.js";

export function searchTitle({ args, result }) {
  const query = String(args.query ?? "").trim();
  return query ? t("found", { query, count: result.products.length }) : t("catalogue");
}

function product(item, currency, add) {
  const { sku, name, description, price, stock } = item;
  const adding = { "aria-label": t("addNamed", item) };
  return h(
    "li.card.product",
    h("h3", name),
    h("small", sku, stock !== 0 && [" · ", stock === null ? t("available") : t("stock", item)]),
    h("p", { title: description }, description),
    h(
      "footer",
      h("strong", money(price, currency)),
      stock === 0
        ? badge("warn", t("soldOut"))
        : button("", adding, () => add(sku), icon("plus"), t("add")),
    ),
  );
}

export function searchResults(step, open, add) {
  const { products, currency } = step.result;
  const items = products.map((item) => product(item, currency, add));
  return h("details.results", { open }, h("summary", searchTitle(step)), h("ul.grid", items));
}
