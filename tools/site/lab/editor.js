// A plain text area, which every browser, phone and screen reader can work, over a coloured copy.

import { html } from "../../../companion/figures/interactive/core/dom.js";

const INDENT = "    ";
const KEYWORDS =
  "and|as|break|continue|def|elif|else|False|for|from|if|import|in|is|lambda|None|not|or|pass|" +
  "return|True|while|with";
const TOKENS = new RegExp(
  [
    "(?<comment>#.*)",
    String.raw`(?<string>"""[^]*?"""|"[^"\n]*"|'[^'\n]*')`,
    String.raw`(?<keyword>\b(?:${KEYWORDS})\b)`,
    String.raw`(?<gap>\.\.\.)`,
    String.raw`\w+|[^]`,
  ].join("|"),
  "g",
);

/** One element for each line. @type {(code: string) => HTMLElement[]} */
const coloured = (code) => {
  const lines = [html("span")];
  for (const { 0: text, groups = {} } of code.matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    for (const [i, piece] of text.split("\n").entries()) {
      if (i) lines.push(html("span"));
      lines.at(-1)?.append(kind ? html("span", { class: `lab-${kind}` }, piece) : piece);
    }
  }
  for (const line of lines) line.append("\n");
  return lines;
};

export class Editor {
  #copy = html("pre", { class: "lab-copy", "aria-hidden": "true" });
  /** Tab passes through the editor until the reader works in it, and again after Escape. */
  #tabIndents = false;

  /**
   * @param {string} helpId the element that explains the keys
   * @param {() => void} changed
   */
  constructor(helpId, changed) {
    this.input = html("textarea", {
      "aria-label": "Your Python code",
      "aria-describedby": helpId,
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      spellcheck: "false",
    });
    this.node = html("div", { class: "lab-editor" }, this.#copy, this.input);
    this.input.addEventListener("input", () => {
      this.#tabIndents = true;
      this.mark(null);
      changed();
    });
    this.input.addEventListener("pointerdown", () => {
      this.#tabIndents = true;
    });
    this.input.addEventListener("blur", () => {
      this.#tabIndents = false;
    });
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    // A phone's keyboard does not name its keys, so a new line is caught here.
    this.input.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertLineBreak") return;
      event.preventDefault();
      const before = this.#lineSoFar();
      const deeper = /^[^#]*:\s*(#.*)?$/.test(before) ? INDENT : "";
      this.#type(`\n${before.match(/^ */)}${deeper}`);
    });
  }

  get code() {
    return this.input.value;
  }

  set code(code) {
    this.input.value = code;
    this.mark(null);
  }

  /** Redraw, with this line marked as the place of an error. @param {number | null} line */
  mark(line) {
    this.#copy.replaceChildren(...coloured(this.code));
    this.#copy.normalize();
    if (line) this.#copy.children[line - 1]?.classList.add("lab-faulty");
    this.input.scrollTo(0, 0); // it may have scrolled to the caret before it grew to fit
  }

  #lineSoFar() {
    return this.code.slice(0, this.input.selectionStart).split("\n").at(-1) ?? "";
  }

  /** No newer way to change a text area keeps its history for Undo. @param {string} text */
  #type(text) {
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { selectionStart: start, selectionEnd: end } = this.input;
    const before = this.#lineSoFar();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") this.#tabIndents = false;
    else if (event.key.startsWith("Arrow")) this.#tabIndents = true;
    else if (event.key === "Backspace" && start === end && /^( {4})+$/.test(before)) {
      this.input.selectionStart = start - INDENT.length;
    } else if (event.key === "Tab" && this.#tabIndents) {
      event.preventDefault();
      if (start === end && !event.shiftKey) this.#type(INDENT.slice(before.length % INDENT.length));
      else this.#shift(start - before.length, end, event.shiftKey);
    }
  }

  /**
   * Indent the lines between two places, or take one level away.
   * @param {number} from the start of a line
   * @param {number} to
   * @param {boolean} outward
   */
  #shift(from, to, outward) {
    const isCaret = this.input.selectionStart === to;
    const last = !isCaret && this.code[to - 1] === "\n" ? to - 1 : to;
    const lines = this.code.slice(from, `${this.code}\n`.indexOf("\n", last));
    const shifted = outward ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (shifted === lines) return;
    this.input.setSelectionRange(from, from + lines.length);
    this.#type(shifted);
    const caret = Math.max(from, to + shifted.length - lines.length);
    this.input.setSelectionRange(isCaret ? caret : from, isCaret ? caret : from + shifted.length);
  }
}
