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
  const address = h("input", { maxlength: 500, autocomplete: "street-address" });
  address.value = conversation.state.checkout?.address ?? "";

  async function change(tool, sku, quantity) {
    const cart = unlessRefused(await conversation.call(tool, { sku, quantity }));
    if (cart) announce(cart.message);
  }

  async function checkOut() {
    for (const { id } of conversation.pending) await conversation.decide(id, "reject");
    const prepared = await conversation.call("prepare_order", { address: address.value });
    if (prepared?.status === "prepared") await conversation.call("confirm_order");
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
    const name = known?.name ?? sku;
    const step = (symbol, label, tool) =>
      iconButton(symbol, t(label, { name }), () => change(tool, sku, 1), {
        "data-key": `${tool} ${sku}`,
      });
    return h(
      "li",
      h("div", h("span", name), known && h("small", money(known.total, priced.currency))),
      h(
        "div.stepper",
        step("minus", "oneLess", "remove_from_cart"),
        h("b", quantity),
        step("plus", "oneMore", "add_to_cart"),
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
      if (mine === loads) show(held, priced || null);
    } catch (error) {
      if (mine !== loads) return;
      show(held, null);
      showProblem(error, () => price(held));
    }
  }

  const priceOnChange = whenChanged(price);
  const update = () => priceOnChange(Object.entries(conversation.state.cart ?? {}));
  checkout.hidden = true;
  const node = h("div.stack", h("h2", t("cart")), lines, checkout);
  return { node, count, update, add: (sku) => change("add_to_cart", sku, 1) };
}
