import { staffScreen } from "./staff/screen.js";
import { shopView } from "./view.js";

export default {
  title: ["Shop", "Boutique"],
  purpose: [
    "Find products, fill a cart and follow your orders.",
    "Trouvez des produits, remplissez un panier, suivez vos commandes.",
  ],
  untitled: ["Visit to the shop", "Visite à la boutique"],
  icon: "M5 8h14l1 12H4zM9 11V7a3 3 0 016 0v4",
  style: "style.css",
  view: shopView,
  admin: { title: ["Back office", "Arrière-boutique"], screen: staffScreen },
};
