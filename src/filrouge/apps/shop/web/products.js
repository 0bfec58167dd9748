// Search results. A card shows today's price and stock, and not those of the day of the search.

import { button, h, redraw, request, showProblem, whenChanged } from "../../kit.js";
import { money } from "../../lib/format.js";
import { icon } from "../../lib/icons.js";
import { badge } from "../../lib/widgets.js";
import { t } from "./texts.js";

const SKUS_AT_ONCE = 50;

function titleOf({ args, result }) {
  const query = String(args.query ?? "").trim();
  const count = result.total ?? result.products.length;
  return query ? t("found", { query, count }) : t("catalogue");
}

function card(item, add) {
  const { sku, name, description, price, stock, currency, isGone } = item;
  const adding = { "aria-label": t("addNamed", item), "data-key": sku };
  const left = stock === null ? t("available") : t("stock", item);
  return h(
    "li.card.product",
    h("h3", name),
    h("small", sku, !isGone && stock !== 0 && [" · ", left]),
    h("p", { title: description }, description),
    h(
      "footer",
      !isGone && h("strong", money(price, currency)),
      isGone || stock === 0
        ? badge("warn", t(isGone ? "withdrawn" : "soldOut"))
        : button("", adding, () => add(sku), icon("plus"), t("add")),
    ),
  );
}

/** One search's cards, which are redrawn in place so that they stay open and keep the focus. */
function results(conversation, step, add) {
  const url = conversation.userPath;
  const priced = ({ products, currency }) => products.map((item) => ({ ...item, currency }));
  let [items, offset] = [priced(step.result), step.result.next_offset];
  const grid = h("ul.grid");
  const more = button("", () => loadMore().catch(showProblem), t("more"));
  const ontoggle = () => refresh();
  const node = h("details.results", { ontoggle }, h("summary", titleOf(step)), grid, more);

  const show = whenChanged((shown, hasMore) => {
    redraw(
      grid,
      shown.map((item) => card(item, add)),
    );
    more.hidden = !hasMore;
  });

  async function loadMore() {
    const page = await request(`${url}/products`, { query: { query: step.args.query, offset } });
    const known = new Set(items.map(({ sku }) => sku));
    items = [...items, ...priced(page).filter(({ sku }) => !known.has(sku))];
    offset = page.next_offset;
    show(items, offset > 0);
  }

  async function refresh() {
    for (let start = 0; node.open && start < items.length; start += SKUS_AT_ONCE) {
      const sku = items.slice(start, start + SKUS_AT_ONCE).map((item) => item.sku);
      const today = await request(`${url}/items`, { query: { sku } }).catch(() => null);
      if (!today) return; // the cart and the summary have the prices that count
      items = items.map((item) => {
        const found = today.items.find((each) => each.sku === item.sku);
        const now = { ...item, ...found, currency: today.currency, isGone: !found };
        return sku.includes(item.sku) ? now : item;
      });
      show(items, offset > 0);
    }
  }

  show(items, offset > 0);
  return { node, refresh };
}

export function productCards(conversation, add) {
  const drawn = new Map();
  let first = null;

  function entry(step, open) {
    if (!step.result.products.length && !step.args.query) return null;
    const draw = () => {
      if (!drawn.has(step.id)) drawn.set(step.id, results(conversation, step, add));
      return Object.assign(drawn.get(step.id).node, { open });
    };
    return { key: step.id, version: open, minor: !open, spoken: open && titleOf(step), draw };
  }

  async function loadShowcase() {
    try {
      const result = await request(`${conversation.userPath}/products`);
      first = { id: "showcase", args: {}, result };
      conversation.redraw();
    } catch (error) {
      showProblem(error, loadShowcase);
    }
  }

  /** The start of the catalogue stands first, open until there is a search. */
  function showcase(open) {
    const shown = first && entry(first, open);
    return shown && { ...shown, minor: true, spoken: false };
  }

  const update = whenChanged(() => drawn.forEach(({ refresh }) => refresh()));
  return { entry, showcase, loadShowcase, update };
}
