// The list of all the labs, with the reader's progress in each.

import { html } from "../../../companion/figures/interactive/core/dom.js";
import { keep, recall, stageOf } from "./progress.js";

/** @param {Element} list */
export const showProgress = (list) => {
  const rows = [...list.querySelectorAll("li")].map((item) => {
    const stage = html("span", { class: "lab-stage" });
    item.lastElementChild?.append(" ", stage);
    return { name: item.dataset.progress ?? "", stage };
  });
  const count = html("span", { role: "status" });
  const reset = html("button", { type: "button" });
  /** @type {LabProgress[] | undefined} */
  let discarded;

  const refresh = () => {
    const all = rows.map(({ name }) => recall(name));
    for (const [i, { stage }] of rows.entries()) {
      stage.textContent = stage.dataset.stage = stageOf(all[i]);
    }
    const passed = all.filter((progress) => progress.passed).length;
    count.textContent = `You have passed ${passed} of the ${rows.length} labs.`;
    reset.textContent = discarded ? "Bring my work back" : "Start all labs again";
  };

  reset.onclick = () => {
    const before = rows.map(({ name }) => recall(name));
    for (const [i, { name }] of rows.entries()) keep(name, discarded?.[i] ?? {});
    discarded = discarded ? undefined : before;
    refresh();
  };
  // Work that is done in another tab is newer than what was thrown away here.
  for (const event of ["storage", "pageshow"]) {
    window.addEventListener(event, () => {
      discarded = undefined;
      refresh();
    });
  }
  list.append(html("div", { class: "lab-buttons" }, count, reset));
  refresh();
};
