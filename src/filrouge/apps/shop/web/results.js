// What the thread shows of a tool's result. Figures come from here, and never from a model's words.

import { h, notice } from "../../kit.js";
import { markdown } from "../../lib/markdown.js";
import { unlessDirect } from "../../shell/entries.js";
import { statusBadge, summary } from "./orders.js";
import { t } from "./texts.js";

const SET_ASIDE = ["not_prepared", "approval_void"];
const CHECKOUT = ["prepare_order", "confirm_order"];
const TOLD = [...CHECKOUT, "cancel_order", "escalate_to_human"];

const orderCard = (order) =>
  h(
    "div.card.stack",
    h("p", h("code", order.order_id), " ", statusBadge(order.status)),
    order.tracking_number && h("p", t("tracking", order)),
    summary(order),
  );

const quotation = ({ page, heading, text }) =>
  h("blockquote.card.quoted", h("p.eyebrow", t("page", { title: heading || page })), markdown(text));

function bodyOf({ name, result, direct }) {
  // The panel already shows what a button has done to the cart.
  if (direct && !TOLD.includes(name)) return null;
  if (result.error) return (!direct || CHECKOUT.includes(name)) && notice("warn", String(result.error));
  if (result.passages) {
    const offer = result.offers_person && h("p", result.message.split("\n\n").at(-1));
    return [result.passages.map(quotation), offer];
  }
  if (name === "delivery_status") {
    const orders = result.orders ?? [result];
    return orders.length ? orders.map(orderCard) : h("p", t("noOrders"));
  }
  if (name === "view_cart")
    return result.lines.length ? h("div.card", summary(result)) : h("p", t("empty"));
  if (CHECKOUT.includes(name))
    return result.order_id && [notice("good", result.message), h("div.card", summary(result))];
  return result.message && notice("good", result.message);
}

export function resultEntry(step) {
  const { id: key, result } = step;
  if (!result) return null;
  if (result.interrupted) return unlessDirect(step);
  if (SET_ASIDE.includes(result.code))
    return { key, minor: true, draw: () => h("p.hint", t("notOrdered")) };
  const body = bodyOf(step);
  return body && { key, spoken: result.error ?? result.message, draw: () => h("div.stack", body) };
}
