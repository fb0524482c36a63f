// The panel on which a reader edits the data and watches a model follow them.

import { editablePoints, probe, rule } from "./marks.js";

/**
 * One wide panel of marks under editable points, and the buttons that add and remove a point.
 * If the state has a probe, the panel has its line and its handle.
 * @param {{points: Point[], probe?: number}} state
 * @param {{x: Axis, y: Axis}} axes
 * @param {Mark[]} marks
 * @param {{label?: string, height?: number}} options `label` names the points in the legend
 * @returns {{panels: Panel[], actions: Action[]}}
 */
export const regression = (state, axes, marks, { label = "Data", height = 320 } = {}) => {
  const { actions, handles, click } = editablePoints(state.points, axes, { color: "ink", label });
  const panel = { span: 4, height, ...axes, marks, handles, click };
  if (state.probe !== undefined) {
    panel.marks = [...marks, rule(state.probe, axes.y)];
    panel.handles = [probe(/** @type {{probe: number}} */ (state), axes.y), ...handles];
  }
  return { panels: [panel], actions };
};
