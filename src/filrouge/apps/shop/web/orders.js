// An order's summary, and the list of the customer's orders.

import {
  button,
  h,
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

export const totalLine = ({ total, currency }) =>
  h("p.total", h("span", t("total")), " ", h("strong", money(total, currency)));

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
  ];
}

export function ordersPanel(conversation, reveal) {
  const list = h("ul.orders");
  const load = () =>
    node.open && request(`${conversation.userPath}/orders`).then(show, showProblem);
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
      h("header", h("code", order_id), badge(TONES[status] ?? "neutral", t(status))),
      h("p", lines.map(({ quantity, name }) => `${quantity} × ${name}`).join(", ")),
      h("small", money(total, currency), placed_at && ` · ${moment(placed_at)}`),
      order.tracking_number && h("small", t("tracking", order)),
      status === "pending" &&
        button(".plain", { "data-key": order_id }, () => cancel(order), t("cancel")),
    );
  }

  function show({ orders }) {
    redraw(list, orders.length ? orders.map(item) : h("li.hint", t("noOrders")));
  }

  const lastChange = () => conversation.latest("confirm_order", "cancel_order");
  const known = lastChange()?.id;
  const follow = whenChanged((stepId, isOrder) => {
    if (stepId === known || !isOrder) return;
    if (node.open) load();
    else node.open = true;
  });
  return { node, update: () => follow(lastChange()?.id, Boolean(lastChange()?.result.order_id)) };
}
