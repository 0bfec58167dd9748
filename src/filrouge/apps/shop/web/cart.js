import {
  field,
  form,
  h,
  notice,
  redraw,
  request,
  showProblem,
  unlessRefused,
  whenChanged,
} from "../../kit.js";
import { money } from "../../lib/format.js";
import { lang } from "../../lib/language.js";
import { iconButton } from "../../lib/widgets.js";
import { announce } from "../../shell/notices.js";
import { totalLine } from "./orders.js";
import { t } from "./texts.js";

export function cartPanel(conversation, reveal) {
  const [lines, count] = [h("div.stack"), h("span.count")];
  const oninput = () => conversation.redraw();
  const address = h("input", { maxlength: 500, autocomplete: "street-address", oninput });
  let today = null;

  // The field follows the summary, which a message may have changed, and shows what was masked.
  const summarised = () => conversation.state.prepared_order?.address;
  const fillAddress = whenChanged((text) => typeof text === "string" && (address.value = text));
  address.value = conversation.state.checkout?.address ?? "";

  /** Why a summary can no longer be approved, if that is so. */
  function obstacle({ payload, void: isVoid }) {
    const held = Object.entries(conversation.state.cart ?? {});
    const unitsOf = (line) => held.find(([sku]) => sku.toLowerCase() === line.sku.toLowerCase())?.[1];
    const { lines: shown, currency } = payload;
    if (held.length !== shown.length || shown.some((line) => unitsOf(line) !== line.quantity))
      return t("cartChanged");
    if (address.value.trim().split(/\s+/).join(" ") !== (payload.address ?? ""))
      return t("addressChanged");
    if (isVoid) return t("cartChanged");
    for (const { sku, name, price: was } of shown) {
      const price = today?.lines.find((line) => line.sku === sku)?.price ?? was;
      if (price !== was || (today && today.currency !== currency))
        return t("priceChanged", { name, price: money(price, today.currency), was: money(was, currency) });
    }
    return today?.notices.join(" ");
  }

  async function change(tool, sku, quantity) {
    const cart = unlessRefused(await conversation.call(tool, { sku, quantity }));
    if (cart) announce(cart.message);
  }

  async function checkOut() {
    for (const { id } of conversation.pending) await conversation.decide(id, "reject");
    const prepared = await conversation.call("prepare_order", { address: address.value });
    if (prepared?.status === "prepared") {
      address.value = prepared.address ?? "";
      await conversation.call("confirm_order");
    }
    if (prepared) reveal();
  }

  const checkout = form(
    ".stack",
    checkOut,
    field(t("address"), address),
    h("button.primary", t("checkout")),
    h("p.hint", t("noPayment")),
  );

  /** A withdrawn product has no priced line, but must still be removable. */
  function line(sku, quantity, priced) {
    const known = priced?.lines.find((each) => each.sku === sku);
    const name = priced?.names[sku] ?? sku;
    const step = (symbol, label, tool) =>
      iconButton(symbol, t(label, { name }), () => change(tool, sku, 1), {
        "data-key": `${tool} ${sku}`,
      });
    return h(
      "li",
      h("div", h("span", name), priced && h("small", known ? money(known.total, priced.currency) : t("withdrawn"))),
      h(
        "div.stepper",
        step("minus", "oneLess", "remove_from_cart"),
        h("b", quantity),
        (known || !priced) && step("plus", "oneMore", "add_to_cart"),
      ),
    );
  }

  const show = whenChanged((held, priced) => {
    checkout.hidden = !held.length;
    count.textContent = held.reduce((sum, [, quantity]) => sum + quantity, 0) || "";
    if (!held.length) return redraw(lines, h("p.hint", t("empty")));
    redraw(
      lines,
      h(
        "ul.lines",
        held.map(([sku, quantity]) => line(sku, quantity, priced)),
      ),
      priced && [priced.notices.map((text) => notice("warn", text)), totalLine(priced)],
    );
  });

  // State holds SKUs and counts. Names and today's prices are read beside it.
  let loads = 0;
  async function price(held) {
    const mine = ++loads;
    const reading = held.length && request(`${conversation.path}/cart`, { query: { lang } });
    try {
      const priced = await reading;
      if (mine !== loads) return;
      show(held, (today = priced || null));
      conversation.redraw();
    } catch (error) {
      if (mine !== loads) return;
      show(held, null);
      showProblem(error, () => price(held));
    }
  }

  const priceOnChange = whenChanged(price);
  function update(moment) {
    fillAddress(summarised());
    priceOnChange(Object.entries(conversation.state.cart ?? {}), moment);
  }
  checkout.hidden = true;
  const node = h("div.stack", h("h2", t("cart")), lines, checkout);
  return { node, count, update, obstacle, add: (sku) => change("add_to_cart", sku, 1) };
}
