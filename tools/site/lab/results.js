// What a run shows. Whatever comes from Python becomes text, and never markup.

import { html } from "../../../companion/figures/interactive/core/dom.js";

/** A paragraph in which `backticks` mark code. @type {(words: string) => HTMLElement} */
export const paragraph = (words) =>
  html("p", {}, ...words.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part)));

/** It may scroll, so the keyboard must reach it. @type {(label: string, text: string) => HTMLElement} */
export const verbatim = (label, text) =>
  html("pre", { role: "group", "aria-label": label, tabindex: 0 }, text);

/** @type {(cases: LabReport["cases"]) => HTMLElement} */
const caseList = (cases) =>
  html(
    "ul",
    { class: "lab-cases", "aria-label": "The inputs that were tried" },
    ...Object.entries(cases).map(([name, right]) =>
      html(
        "li",
        { "data-right": String(right) },
        html("span", { role: "img", "aria-label": right ? "Right:" : "Wrong:" }, right ? "✓" : "✗"),
        ` ${name}`,
      ),
    ),
  );

/** All that follows the verdict. @type {(answer: LabAnswer) => HTMLElement[]} */
export const evidence = ({ report, picture, obstacle }) => {
  const parts = [];
  if (Object.keys(report.cases).length) parts.push(caseList(report.cases));
  if (report.details) parts.push(verbatim("Details", report.details));
  if (obstacle) parts.push(paragraph(`There is no picture yet. ${obstacle.message}`));
  if (obstacle?.details) parts.push(verbatim("Why there is no picture", obstacle.details));
  if (picture) {
    const figure = document.createElement("lab-picture");
    figure.dataset.figure = JSON.stringify({ ...picture, try: "", controls: [], state: {} });
    parts.push(figure);
  }
  return parts;
};
