// An order's summary, and the list of the customer's orders.

import {
  button,
  h,
  notice,
  redraw,
  request,
  showProblem,
  table,
  unlessRefused,
  whenChanged,
} from "../../kit.js";
import { moment, money } from "../../lib/format.js";
import { badge, confirmed } from "../../lib/widgets.js";
import { t } from "./texts.js";

const TONES = { delivered: "good", shipped: "good", cancelled: "bad" };
const MASKED = /\[(card number|IBAN|code) removed\]/;

export const totalLine = ({ total, currency }) =>
  h("p.total", h("span", t("total")), " ", h("strong", money(total, currency)));

export const removalNotice = (text) => MASKED.test(text ?? "") && notice("warn", t("removed"));

export const statusBadge = (status) => badge(TONES[status] ?? "neutral", t(status));

export function summary(order) {
  const rows = order.lines.map(({ sku, name, quantity, price, total }) => [
    [name, " ", h("small", sku)],
    quantity,
    money(price, order.currency),
    money(total, order.currency),
  ]);
  return [
    table(
      ["item", "quantity", "price", "total"].map((name) => t(name)),
      rows,
      [false, true, true, true],
    ),
    totalLine(order),
    order.address && h("p", t("deliverTo", order)),
    removalNotice(order.address),
  ];
}

export function ordersPanel(conversation, reveal) {
  const list = h("ul.orders");
  let pages = 1;

  /** All the pages that are shown, since an order may have moved from one to the next. */
  async function read() {
    const [orders, url] = [[], `${conversation.userPath}/orders`];
    let offset = 0;
    for (let left = pages; left && offset !== undefined; left--) {
      const page = await request(url, { query: { offset } });
      orders.push(...page.orders);
      offset = page.next_offset;
    }
    return { orders, hasMore: offset !== undefined };
  }

  const load = () => node.open && read().then(show, showProblem);
  const node = h("details", { ontoggle: load }, h("summary", t("orders")), list);

  async function cancel(order) {
    if (!(await confirmed(t("cancelQuestion", order), t("cancelDetail"), t("cancel")))) return;
    if (unlessRefused(await conversation.call("cancel_order", { order_id: order.order_id })))
      reveal();
    else load();
  }

  function item(order) {
    const { order_id, status, placed_at, lines, total, currency } = order;
    return h(
      "li",
      h("header", h("code", order_id), statusBadge(status)),
      h("p", lines.map(({ quantity, name }) => `${quantity} × ${name}`).join(", ")),
      h("small", money(total, currency), placed_at && ` · ${moment(placed_at)}`),
      order.tracking_number && h("small", t("tracking", order)),
      status === "pending" &&
        button(".plain", { "data-key": order_id }, () => cancel(order), t("cancel")),
    );
  }

  function show({ orders, hasMore }) {
    const older = () => {
      pages += 1;
      return load();
    };
    redraw(
      list,
      orders.length ? orders.map(item) : h("li.hint", t("noOrders")),
      hasMore && h("li.hint", button("", { "data-key": "older" }, older, t("older"))),
    );
  }

  const lastChange = () => conversation.latest("confirm_order", "cancel_order");
  const known = lastChange()?.id;
  const follow = whenChanged((stepId, isOrder) => {
    if (stepId === known || !isOrder) return;
    if (node.open) load();
    else node.open = true;
  });
  return { node, load, update: () => follow(lastChange()?.id, Boolean(lastChange()?.result.order_id)) };
}
