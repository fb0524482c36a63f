// Brings a page's lab, or its list of labs, to life.

import { define } from "../../../companion/figures/interactive/core/element.js";
import { scene } from "../../../companion/figures/interactive/scenes/lab_picture.js";
import { Lab } from "./lab.js";
import { showProgress } from "./list.js";
import { Python } from "./python.js";

const NOT_BUILT =
  "This copy of the book was built without the Python that runs in the page. To turn the labs on, " +
  "install Node.js and run `make book` again. The lab also runs in this chapter's notebook.";
const FROM_A_FILE =
  "This page was opened from a file, and a browser does not let such a page start Python. Run " +
  "`make serve` in the book's folder, or `python -m http.server --bind 127.0.0.1` in the folder " +
  "that holds the site's `index.html`, and open `http://127.0.0.1:8000`.";

/** @type {(worker: string | null) => Python | string} */
const pythonOrReason = (worker) => {
  if (!worker) return NOT_BUILT;
  if (location.protocol === "file:") return FROM_A_FILE;
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  return new Python(new URL(worker, script.src).href);
};

/** @param {LabSettings} settings */
export const start = ({ worker, figureStyles }) => {
  define("lab-picture", figureStyles, (state, given) => scene(state, /** @type {Scene} */ (given)));
  for (const cell of document.querySelectorAll("[data-lab]")) {
    new Lab(/** @type {HTMLElement} */ (cell), pythonOrReason(worker));
  }
  for (const list of document.querySelectorAll(".lab-list")) showProgress(list);
};
