// What an application's view may import. These names keep working; the other modules may change.

export { download, request } from "./api/client.js";
export { h, redraw, whenChanged } from "./lib/dom.js";
export { texts } from "./lib/language.js";
export { button, field, filePicker, form, notice, saveAs, table } from "./lib/widgets.js";
export { introduction } from "./shell/entries.js";
export { showProblem, unlessRefused } from "./shell/notices.js";
export { previewFile } from "./views/preview.js";
