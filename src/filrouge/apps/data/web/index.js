import { dataView } from "./view.js";

export default {
  title: ["Data analyst", "Analyste"],
  purpose: ["Profile, query and plot your files.", "Profilez, interrogez et tracez vos fichiers."],
  untitled: ["Analysis", "Analyse"],
  icon: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  style: "style.css",
  view: dataView,
};
