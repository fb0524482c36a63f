import { cholesky, dot, linspace, plusDiagonal } from "../core/linalg.js";
import { bands, bundle, probeReadouts } from "../core/marks.js";
import { condition, squaredExponential } from "../core/process.js";
import { regression } from "../core/regression.js";

/**
 * @param {{points: Point[], length: number, amplitude: number, noise: number, probe: number}} state
 * @param {{axes: Rows["axes"], unit: string, standard: Matrix}} given
 * @returns {Scene}
 */
export const scene = (state, { axes, unit, standard }) => {
  const kernel = squaredExponential(state);
  const rows = { x: state.points.map(([x]) => x), y: state.points.map(([, y]) => y) };
  const { predict, explained, logEvidence } = condition(kernel, rows, {
    mean: 0,
    noise: state.noise,
  });
  const grid = linspace(axes.x.range, standard[0].length);
  const [means, parts] = [grid.map((x) => predict(x).mean), grid.map(explained)];
  const joint = grid.map((a, i) => grid.map((b, j) => kernel(a, b) - dot(parts[i], parts[j])));
  const root = cholesky(plusDiagonal(joint, 1e-7 * state.amplitude ** 2));
  const draws = standard.map((z) => root.map((row, i) => means[i] + dot(row, z)));
  const marks = [...bands(predict, grid, state.noise), ...bundle(grid, draws, "Draws, no noise")];
  return {
    ...regression(state, axes, marks, { label: "Observations" }),
    readouts: [
      ...probeReadouts(predict(state.probe), state.noise, unit),
      { label: "Log evidence", value: logEvidence, decimals: 1 },
    ],
  };
};
