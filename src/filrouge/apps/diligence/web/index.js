import { listsScreen } from "./lists.js";
import { diligenceView } from "./view.js";

export default {
  title: ["Due diligence", "Fournisseurs"],
  purpose: [
    "Vet a French supplier before you sign.",
    "Évaluez un fournisseur français avant de signer.",
  ],
  untitled: ["Dossier", "Dossier"],
  icon: "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
  style: "style.css",
  view: diligenceView,
  admin: { title: ["Sanctions lists", "Listes de sanctions"], screen: listsScreen },
};
