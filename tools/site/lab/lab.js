// One lab: its editor, its buttons, and the state of its run.

import { html } from "../../../companion/figures/interactive/core/dom.js";
import { Editor } from "./editor.js";
import { keep, keyOf, recall, stageOf } from "./progress.js";
import { evidence, paragraph, verbatim } from "./results.js";

const PATIENCE = 8000;
const WORDS = {
  help:
    "Run tries your function on a small example, and draws the picture. Check tests it on several " +
    "inputs.",
  keys:
    " Ctrl+Enter runs, and Ctrl+Shift+Enter checks. Tab indents; to leave the editor, press Escape " +
    "and then Tab.",
  loading:
    "Loading Python and NumPy, which are about 19 MB. Your browser keeps them for next time.",
  running: "Running…",
  slow: "Still running. If a loop may never end, press Stop.",
  stopped: "Stopped. Your code is as you left it.",
  unavailable: "Python could not be loaded. Check your connection, and try again.",
  crashed: "Python gave up, perhaps for lack of memory. Your code is as you left it.",
  unsaved: "This browser does not let the page keep your code. Copy it before you leave.",
};

/** @type {(label: string, press: () => void) => HTMLButtonElement} */
const button = (label, press) => {
  const node = html("button", { type: "button" }, label);
  // A button that is really disabled would lose the keyboard's focus.
  node.onclick = () => node.ariaDisabled !== "true" && press();
  return node;
};

export class Lab {
  #stage = html("span", { class: "lab-stage" });
  #notice = html("div", { class: "lab-notice", role: "note" });
  #verdict = html("div", { class: "lab-verdict", role: "status" });
  #printed = verbatim("What your code printed", "");
  #evidence = html("div");
  #run = button("Run", () => this.#start(false));
  #check = button("Check", () => this.#start(true));
  #stop = button("Stop", () => this.#interrupt());
  #again = button("Start again", () => this.#startAgain());
  #isBusy = false;
  #timer = 0;
  /** What "Start again" threw away, until the next edit. @type {LabProgress | undefined} */
  #discarded;
  /** @type {LabProgress} */
  #progress = {};

  /**
   * @param {HTMLElement} cell the starter's cell, which the lab fills
   * @param {import("./python.js").Python | string} python or the reason why there is none
   */
  constructor(cell, python) {
    this.name = cell.dataset.lab ?? "";
    this.starter = cell.querySelector("pre")?.textContent.trimEnd() ?? "";
    this.python = typeof python === "string" ? undefined : python;
    const keys = html("span", { class: "lab-keys" }, WORDS.keys);
    const help = html("p", { class: "lab-help", id: `lab-help-${this.name}` }, WORDS.help, keys);
    this.editor = new Editor(help.id, () => this.#edited());
    if (typeof python === "string") this.#notice.append(paragraph(python));
    const node = html(
      "div",
      { class: "lab", role: "group", "aria-label": "Lab" },
      html("header", {}, html("b", {}, "Your code"), this.#stage),
      this.#notice,
      this.editor.node,
      html("div", { class: "lab-buttons" }, this.#run, this.#check, this.#stop, this.#again),
      help,
      this.#verdict,
      this.#printed,
      this.#evidence,
    );
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      (event.shiftKey ? this.#check : this.#run).click();
    });
    // Another tab on the same lab must not be overwritten by this one's older copy.
    window.addEventListener("storage", ({ key }) => {
      if (key === keyOf(this.name)) this.#restore(recall(this.name));
    });
    cell.replaceChildren(node);
    this.#restore(recall(this.name));
  }

  /** @param {LabProgress} progress */
  #restore(progress) {
    this.#progress = progress;
    this.editor.code = progress.code ?? this.starter;
    this.#refresh();
  }

  /** @param {LabProgress} changes */
  #save(changes = {}) {
    Object.assign(this.#progress, changes);
    if (!keep(this.name, this.#progress) && !this.#notice.textContent?.includes(WORDS.unsaved)) {
      this.#notice.append(paragraph(WORDS.unsaved));
    }
    this.#refresh();
  }

  #refresh() {
    this.#stage.textContent = this.#stage.dataset.stage = stageOf(this.#progress);
    this.#run.ariaDisabled = this.#check.ariaDisabled = String(this.#isBusy || !this.python);
    this.#stop.ariaDisabled = String(!this.#isBusy);
    const isUntouched = this.#progress.code === undefined && !this.#progress.passed;
    this.#again.textContent = this.#discarded ? "Bring my code back" : "Start again";
    this.#again.ariaDisabled = String(this.#isBusy || (isUntouched && !this.#discarded));
  }

  #edited() {
    this.#discarded = undefined;
    this.#save({ code: this.editor.code === this.starter ? undefined : this.editor.code });
  }

  #startAgain() {
    const next = this.#discarded ?? {};
    this.#discarded = this.#discarded ? undefined : this.#progress;
    this.#restore(next);
    this.#save();
    this.#clear();
    this.#say(this.#discarded ? "The lab is as it was at the start." : "Your code is back.");
  }

  #clear() {
    this.#printed.replaceChildren();
    this.#evidence.replaceChildren();
    this.editor.mark(null);
  }

  /** @param {string[]} paragraphs */
  #say(...paragraphs) {
    delete this.#verdict.dataset.passed;
    this.#verdict.replaceChildren(...paragraphs.map(paragraph));
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    clearTimeout(this.#timer);
    this.#isBusy = isBusy;
    this.#refresh();
  }

  /** @param {boolean} checking */
  #start(checking) {
    this.#clear();
    this.#say(this.python?.isLoaded ? WORDS.running : WORDS.loading);
    this.#setBusy(true);
    const job = { name: this.name, code: this.editor.code, checking };
    this.python?.run(job, (message) => this.#hear(message, job));
  }

  #interrupt() {
    this.python?.stop();
    this.#setBusy(false);
    this.#say(WORDS.stopped);
  }

  /**
   * @param {LabMessage} message
   * @param {LabJob} job
   */
  #hear(message, job) {
    if (message.kind === "started") {
      this.#say(WORDS.running);
      this.#timer = setTimeout(() => this.#say(WORDS.slow), PATIENCE);
    } else if (message.kind === "printed") {
      this.#printed.append(message.text);
    } else if (message.kind === "answered") {
      const { report, obstacle } = message.answer;
      this.#setBusy(false);
      this.#say(report.headline, ...report.notes);
      if (job.checking) this.#verdict.dataset.passed = String(report.passed);
      this.#evidence.replaceChildren(...evidence(message.answer));
      if (job.code === this.editor.code) this.editor.mark(report.line ?? obstacle?.line ?? null);
      if (report.passed) this.#save({ passed: true });
    } else {
      this.#setBusy(false);
      this.#say(WORDS[message.kind]);
      if (message.text) this.#evidence.replaceChildren(verbatim("The error", message.text));
    }
  }
}
