import { themeName } from "./texts.js";
import { trainerScreen } from "./trainer/screen.js";
import { tutorView } from "./view.js";

export default {
  title: ["Tutor", "Tuteur"],
  purpose: [
    "Finds your level, and brings back what you missed.",
    "Trouve votre niveau, et vous fait revoir vos erreurs.",
  ],
  untitled: ["Lesson", "Leçon"],
  subjectName: themeName,
  icon: "M2 9l10-5 10 5-10 5zM6 11.5V16c3 3 9 3 12 0v-4.5M22 9v6",
  style: "style.css",
  view: tutorView,
  admin: { title: ["Trainer", "Formateur"], screen: trainerScreen },
};
