import { button, field, form, h, redraw, saveAs, showProblem } from "../../../kit.js";
import { moment, money } from "../../../lib/format.js";
import { confirmed, options } from "../../../lib/widgets.js";
import { statusBadge, summary } from "../orders.js";
import { t as shop } from "../texts.js";
import { listing } from "./listing.js";
import { t } from "./texts.js";

const STATUSES = ["pending", "processed", "shipped", "delivered", "cancelled"];
const statuses = () => options(STATUSES.map((status) => [status, shop(status)]));

function orderRow(office, first) {
  const node = h("details.card");

  function draw(order, isSaved) {
    const { order_id, user_id, placed_at, total, currency } = order;
    const status = h("select", { "data-key": "status", disabled: order.status === "cancelled" }, statuses());
    status.value = order.status;
    const before = order.tracking_number ?? "";
    const tracking = h("input", { "data-key": "tracking", maxlength: 250, value: before });

    // Only what was changed here is sent, so that a colleague's change is not undone.
    async function save() {
      const json = { order_id };
      if (status.value !== order.status) json.status = status.value;
      if (tracking.value.trim() !== before) json.tracking = tracking.value.trim();
      const asks = () => confirmed(shop("cancelQuestion", order), t("final"), shop("cancel"));
      if (json.status === "cancelled" && !(await asks())) return;
      const changed = await office.change("orders", { method: "PATCH", json });
      if (changed) draw(changed, true);
    }

    const facts = [user_id, money(total, currency), placed_at && moment(placed_at)];
    redraw(
      node,
      h("summary", h("code", order_id), statusBadge(order.status), h("small", facts.filter(Boolean).join(" · "))),
      h(
        "div.stack",
        summary(order),
        form(
          ".office-line",
          save,
          field(t("newStatus"), status),
          field(t("tracking"), tracking),
          h("button.primary", { "data-key": "save" }, t("save")),
        ),
        isSaved && h("output.hint", t("saved")),
      ),
    );
  }

  draw(first);
  return h("li", node);
}

export function ordersSection(office) {
  const search = h("input", { type: "search", maxlength: 200 });
  const status = h("select", { onchange: () => rows.load(0) }, options([["", t("any")]]), statuses());
  const filters = () => ({ search: search.value, status: status.value });
  const rows = listing(office, "orders", filters, (order) => orderRow(office, order));
  const save = (blob) => saveAs("orders.csv", blob);
  const exportAll = () => office.download("orders.csv", { query: filters() }).then(save, showProblem);
  const finding = form(
    ".office-line",
    () => rows.load(0),
    field(t("findOrders"), search),
    field(t("status"), status),
    h("button.primary", t("search")),
    button("", exportAll, t("export")),
  );
  return { node: h("div.stack", finding, rows.node) };
}
