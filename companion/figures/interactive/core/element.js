// The custom element. Its shadow root keeps the page's styles and MathJax out.

import { controlView } from "./controls.js";
import { fill, html, keepChildren, svg } from "./dom.js";
import { legendEntries, readoutText } from "./format.js";
import { PanelView } from "./panel.js";
import { frame, path } from "./plot.js";

/** @type {Record<string, Partial<Mark>>} */
const SWATCHES = {
  line: { x: [1, 19], y: [6, 6] },
  area: { x: [0, 20, 20, 0], y: [0, 0, 12, 12] },
  dots: { x: [10], y: [6] },
  handle: { kind: "dots", x: [10], y: [6], size: 11 },
};

/** The share of a phone's screen that the panels aim for, and the most at which they stay in view. */
const [SHARE, MOST] = [0.56, 0.7];

/** @type {(entry: LegendEntry) => HTMLElement} */
const legendItem = (entry) => {
  const ring = { cx: 10, cy: 6, r: 4.5, fill: "none", "stroke-width": 2 };
  const swatch = entry.hollow
    ? svg("circle", { ...ring, stroke: `var(--${entry.color})` })
    : path(/** @type {Mark} */ ({ ...entry, ...SWATCHES[entry.kind] }));
  return html("li", {}, svg("svg", { "aria-hidden": "true" }, swatch), entry.label ?? "");
};

/** @type {(readout: Readout) => HTMLElement} */
const readoutItem = (readout) =>
  html(
    "div",
    {},
    html("dt", {}, readout.label),
    html(
      "dd",
      { "data-value": readout.value },
      readoutText(readout),
      html("small", {}, ` ${readout.unit ?? ""}`),
    ),
  );

/**
 * Fill `root` with a figure that redraws itself on every change.
 * @param {ShadowRoot} root
 * @param {Specification} spec
 * @param {State} state
 * @param {() => Scene} makeScene
 */
const mount = (root, spec, state, makeScene) => {
  let scene = makeScene();
  const update = () => {
    scene = makeScene();
    render();
  };
  /** @type {(changes: State) => void} */
  const set = (changes) => {
    Object.assign(state, changes);
    update();
  };
  const views = scene.panels.map((panel) => new PanelView(panel, update));
  const inputs = spec.controls.map((control) =>
    controlView(control, (value) => set({ [control.key]: value })),
  );
  const panels = html("div", { class: "panels" }, ...views.map(({ node }) => node));
  const legend = html("ul", { class: "legend", "aria-label": "Legend" });
  const readouts = html("dl", { "aria-live": "polite", "aria-atomic": "true" });
  const buttons = html("div", { class: "buttons" });
  const reset = html("button", { type: "button" }, "Reset");
  reset.onclick = () => set(structuredClone(spec.state));

  /** @param {number} index */
  const button = (index) => {
    const node = html("button", { type: "button" });
    node.onclick = () => {
      const action = scene.actions?.[index];
      if (!action?.disabled) action?.run();
      update();
    };
    return node;
  };

  /** The height of all the rows of panels on a phone. @param {number[]} widths */
  const usualHeight = (widths) => {
    /** @type {Map<number, number>} */
    const rows = new Map();
    for (const [i, { node }] of views.entries()) {
      const { height } = frame(scene.panels[i], widths[i], true);
      rows.set(node.offsetTop, Math.max(height, rows.get(node.offsetTop) ?? 0));
    }
    return [...rows.values()].reduce((sum, height) => sum + height, 0);
  };

  const render = () => {
    const widths = views.map(({ node }) => node.clientWidth || 300);
    const narrow = panels.clientWidth < 500;
    const screen = Math.min(document.documentElement.clientHeight, window.innerHeight);
    const squeeze = narrow ? Math.min(1, (SHARE * screen) / usualHeight(widths)) : 1;
    for (const [i, view] of views.entries()) view.show(scene.panels[i], widths[i], narrow, squeeze);
    panels.classList.toggle("pinned", narrow && panels.offsetHeight < MOST * screen);
    for (const [i, { key }] of spec.controls.entries()) inputs[i].show(state[key]);
    legend.replaceChildren(...legendEntries(scene).map(legendItem));
    readouts.replaceChildren(...scene.readouts.map(readoutItem));
    const actions = scene.actions ?? [];
    for (const [i, node] of keepChildren(buttons, actions.length, button).entries()) {
      fill(node, { "aria-disabled": String(Boolean(actions[i].disabled)) });
      node.textContent = actions[i].label;
    }
  };

  root.append(
    html(
      "div",
      {
        class: "figure",
        role: "group",
        "aria-label": spec.title,
        "aria-description": spec.description,
      },
      html("header", {}, html("b", {}, spec.title), spec.try && reset),
      spec.try && html("p", {}, html("b", {}, "Try "), spec.try),
      html(
        "div",
        {},
        panels,
        legend,
        html("div", { class: "controls" }, ...inputs.map(({ node }) => node)),
        buttons,
      ),
      readouts,
      html("p", {}, html("b", {}, "Notice "), spec.notice),
    ),
  );
  // Sphinx can turn the page on an arrow key, and cannot see that a slider has the focus.
  root.addEventListener("keydown", (event) => {
    if (/** @type {KeyboardEvent} */ (event).key.startsWith("Arrow")) event.stopPropagation();
  });
  render();
  // No observer runs between the change to the paper's width and the printing.
  for (const event of ["beforeprint", "afterprint"]) window.addEventListener(event, render);
  let width = panels.clientWidth;
  new ResizeObserver(() => {
    if (panels.clientWidth !== width) requestAnimationFrame(render);
    width = panels.clientWidth;
  }).observe(panels);
};

/**
 * @param {string} tag
 * @param {string} css
 * @param {(state: State, given: unknown) => Scene} scene
 */
export const define = (tag, css, scene) => {
  if (customElements.get(tag)) return;
  class InteractiveFigure extends HTMLElement {
    /** @type {State} */
    state = {};

    connectedCallback() {
      if (this.shadowRoot) return;
      /** @type {Specification} */
      const spec = JSON.parse(this.dataset.figure ?? "");
      this.state = structuredClone(spec.state);
      const root = this.attachShadow({ mode: "open" });
      root.append(html("style", {}, css));
      mount(root, spec, this.state, () => scene(this.state, spec.given));
    }
  }
  customElements.define(tag, InteractiveFigure);
};
