// Which view an application gets. A view is a function of `(conversation, reveal)` that returns:
//
//   intro()          the thread's first entry
//   entries(events)  the others; by default, messages and calls
//   modes            its forms under the thread; `chats: false` leaves out the message box
//   panel, panelName what stands above the memory, and its name on a narrow screen
//   approval(request), preferredMode(), start(), update()
//
// Only `intro` is required. `reveal()` takes the user to the newest entry.

import { texts } from "../lib/language.js";
import { chatView } from "./chat.js";
import { dataView } from "../apps/data/view.js";
import { diligenceView } from "../apps/diligence/view.js";
import { shopView } from "../apps/shop/view.js";
import { tutorView } from "../apps/tutor/view.js";

const VIEWS = { tutor: tutorView, shop: shopView, diligence: diligenceView, data: dataView };

const t = texts({
  tutor: ["Tutor", "Tuteur"],
  tutorPurpose: [
    "Finds your level, and brings back what you missed.",
    "Trouve votre niveau, et vous fait revoir vos erreurs.",
  ],
  tutorUntitled: ["Lesson", "Leçon"],
  shop: ["Shop", "Boutique"],
  shopPurpose: [
    "Find products, fill a cart and follow your orders.",
    "Trouvez des produits, remplissez un panier, suivez vos commandes.",
  ],
  shopUntitled: ["Visit to the shop", "Visite à la boutique"],
  diligence: ["Due diligence", "Fournisseurs"],
  diligencePurpose: [
    "Vet a French supplier before you sign.",
    "Évaluez un fournisseur français avant de signer.",
  ],
  diligenceUntitled: ["Dossier", "Dossier"],
  data: ["Data analyst", "Analyste"],
  dataPurpose: [
    "Profile, query and plot your files.",
    "Profilez, interrogez et tracez vos fichiers.",
  ],
  dataUntitled: ["Analysis", "Analyse"],
  untitled: ["Conversation", "Conversation"],
});

export const viewOf = (app) => (app.bundled ? VIEWS[app.name] : chatView);

export function describe({ name, bundled, description }) {
  if (!bundled)
    return { symbol: "chat", title: name, purpose: description, untitled: t("untitled") };
  return {
    symbol: name,
    title: t(name),
    purpose: t(`${name}Purpose`),
    untitled: t(`${name}Untitled`),
  };
}

/** The user's own agents come first. */
export function inMenuOrder(apps) {
  const rank = (app) => (app.bundled ? Object.keys(VIEWS).indexOf(app.name) : -1);
  return apps.toSorted((a, b) => rank(a) - rank(b));
}
