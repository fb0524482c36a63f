import { adam } from "../core/adam.js";
import { average, linspace, range, rms } from "../core/linalg.js";
import { bands, envelope, line, reference } from "../core/marks.js";
import { ACTIVATIONS, misfitGradient, output, perWeight } from "../core/network.js";
import { condition } from "../core/process.js";
import { normals } from "../core/random.js";
import { regression } from "../core/regression.js";

const [WIDTH, STEPS, DRAWS] = [10, 1000, 200];
const SIZE = 3 * WIDTH + 1;

/** The kernel of an infinitely wide layer of hinges, under the same prior. @type {(std: number) => Kernel} */
const wideLimit = (std) => (u, v) => {
  const angle = Math.abs(Math.atan(u) - Math.atan(v));
  const overlap = (Math.sin(angle) + (Math.PI - angle) * Math.cos(angle)) / (2 * Math.PI);
  return std ** 2 + WIDTH * std ** 4 * Math.hypot(u, 1) * Math.hypot(v, 1) * overlap;
};

/**
 * Bayes by Backprop on all the points, in the means and the logs of the standard deviations.
 * @type {(points: Point[], model: import("../core/network.js").Model, temperature: number, normal: () => number) => Matrix}
 */
const train = (points, model, temperature, normal) => {
  const alpha = model.stds[0] ** -2;
  const [drawn, result] = [range(SIZE), range(2 * SIZE)];
  /** Of minus the bound. @type {(at: Vector) => Vector} */
  const gradient = (at) => {
    for (let j = 0; j < SIZE; j++) drawn[j] = at[j] + Math.exp(at[SIZE + j]) * normal();
    const slopes = misfitGradient(drawn, points, model);
    for (let j = 0; j < SIZE; j++) {
      const shrink = alpha * Math.exp(2 * at[SIZE + j]) - 1;
      result[j] = slopes[j] + temperature * alpha * at[j];
      result[SIZE + j] = slopes[j] * (drawn[j] - at[j]) + temperature * shrink;
    }
    return result;
  };
  const start = range(2 * SIZE).map((j) => (j < SIZE ? 0.5 * normal() : -4));
  const found = adam(start, gradient, STEPS, 0.05);
  return [found.slice(0, SIZE), found.slice(SIZE).map(Math.exp)];
};

/**
 * @param {{points: Point[], std: number, temperature: number, probe: number, start: number}} state
 * @param {{axes: Rows["axes"], noise: number}} given
 * @returns {Scene}
 */
export const scene = (state, { axes, noise }) => {
  const { points, std } = state;
  const g = ACTIVATIONS.relu;
  const model = { g, noise, stds: perWeight(WIDTH, { a: std, b: std, c: std, c0: std }) };
  const normal = normals(state.start);
  const [means, stds] = train(points, model, state.temperature, normal);
  const draws = range(DRAWS).map(() => means.map((mean, j) => mean + stds[j] * normal()));
  /** @type {Predictor} */
  const predict = (x) => {
    const values = draws.map((w) => output(w, x, g));
    const mean = average(values);
    return { mean, std: rms(values.map((value) => value - mean)) };
  };

  const rows = { x: points.map(([x]) => x), y: points.map(([, y]) => y) };
  const exact = condition(wideLimit(std), rows, { mean: 0, noise }).predict;
  const grid = linspace(axes.x.range, 61);
  const edges = envelope(grid.map(exact)).slice(1);
  const inUse = range(WIDTH).filter(
    (n) => Math.abs(means[2 * WIDTH + n]) > 2 * stds[2 * WIDTH + n],
  );
  const marks = [
    ...bands(predict, grid),
    ...edges.map((edge) => line(grid, edge, reference("Wide limit, exact: 95%, no noise"))),
  ];
  const { panels, actions } = regression(state, axes, marks, { label: "Observations" });
  return {
    panels,
    readouts: [
      { label: "Std at the probe, mean field", value: predict(state.probe).std, decimals: 2 },
      { label: "Std at the probe, wide limit", value: exact(state.probe).std, decimals: 2 },
      { label: `Units in use, of ${WIDTH}`, value: inUse.length, decimals: 0 },
    ],
    actions: [...actions, { label: "Another start", run: () => state.start++ }],
  };
};
