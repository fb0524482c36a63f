import { dot, linspace, minus, rms } from "../core/linalg.js";
import { bands, bundle } from "../core/marks.js";
import { ACTIVATIONS, output } from "../core/network.js";
import { regression } from "../core/regression.js";
import { linearize, train } from "../core/tangent.js";
import { draw } from "../core/weights.js";

/**
 * @param {{points: Point[], prior: number, through: string, uncertain: string, probe: number}} state
 * @param {{axes: Rows["axes"], noise: number, start: Vector, standard: Matrix}} given
 * @returns {Scene}
 */
export const scene = (state, { axes, noise, start, standard }) => {
  const { points, prior } = state;
  const mode = train(start, points, prior, noise);
  const first = state.uncertain === "all" ? 0 : (2 * (mode.length - 1)) / 3;
  const { q, features, predict } = linearize(mode, points, prior, noise, first);
  /** @type {((x: number) => number)[]} */
  const curves = standard.map((z) => {
    const drawn = draw(q, z.slice(first));
    const [w, step] = [[...mode.slice(0, first), ...drawn], minus(drawn, q.mean)];
    return state.through === "network"
      ? (x) => output(w, x, ACTIVATIONS.tanh)
      : (x) => output(mode, x, ACTIVATIONS.tanh) + dot(features(x), step);
  });
  const errors = curves.flatMap((curve) => points.map(([x, y]) => y - curve(x)));

  const grid = linspace(axes.x.range, 81);
  const values = curves.map((curve) => grid.map(curve));
  const marks = [...bands(predict, grid), ...bundle(grid, values, "Draws, no noise")];
  return {
    ...regression(state, axes, marks),
    readouts: [
      { label: "Std of the function at the probe", value: predict(state.probe).std, decimals: 2 },
      { label: "RMSE of the draws", value: points.length ? rms(errors) : 0, decimals: 2 },
    ],
  };
};
