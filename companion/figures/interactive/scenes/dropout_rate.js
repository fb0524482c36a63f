import { adam } from "../core/adam.js";
import { average, dot, inverseForm, linspace, range } from "../core/linalg.js";
import { bands, envelope, line, reference } from "../core/marks.js";
import { ACTIVATIONS, output } from "../core/network.js";
import { regression } from "../core/regression.js";
import { posterior, summarize } from "../core/weights.js";

const [STEPS, LEARNING_RATE] = [1000, 0.05];

/** The hidden units' values. @type {(w: Vector, x: number) => Vector} */
const units = (w, x) => {
  const width = (w.length - 1) / 3;
  return range(width).map((n) => ACTIVATIONS.relu.value(w[n] * x + w[width + n]));
};

/**
 * The gradient of dropout's loss, averaged exactly over the masks, with a prior precision of 1.
 * A point adds beta/2 times its squared error, and beta/2 times odds Σ (cₙφₙ)².
 * @type {(w: Vector, points: Point[], beta: number, odds: number) => Vector}
 */
const lossGradient = (w, points, beta, odds) => {
  const [width, total] = [(w.length - 1) / 3, [...w]];
  for (const [x, y] of points) {
    const error = output(w, x, ACTIVATIONS.relu) - y;
    for (let n = 0; n < width; n++) {
      const [unit, c] = [w[n] * x + w[width + n], w[2 * width + n]];
      if (unit <= 0) continue;
      const pull = beta * (error + odds * c * unit);
      total[n] += pull * c * x;
      total[width + n] += pull * c;
      total[2 * width + n] += pull * unit;
    }
    total[3 * width] += beta * error;
  }
  return total;
};

/**
 * @param {{points: Point[], rate: number, copies: number}} state
 * @param {{axes: Rows["axes"], noise: number, start: Vector}} given
 * @returns {Scene}
 */
export const scene = ({ points, rate, copies }, { axes, noise, start }) => {
  const [beta, odds, width] = [copies / noise ** 2, rate / (1 - rate), (start.length - 1) / 3];
  const w = adam(start, (at) => lossGradient(at, points, beta, odds), STEPS, LEARNING_RATE);
  /** @type {Predictor} */
  const masked = (x) => {
    const terms = units(w, x).map((unit, n) => unit * w[2 * width + n]);
    return { mean: output(w, x, ACTIVATIONS.relu), std: Math.sqrt(odds * dot(terms, terms)) };
  };

  /** @type {(x: number) => Vector} */
  const features = (x) => [...units(w, x), 1];
  const [inputs, targets] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const q = posterior(summarize(inputs.map(features), targets, width + 1), 1, beta);
  /** @type {Predictor} */
  const exact = (x) => ({
    mean: dot(features(x), q.mean),
    std: Math.sqrt(inverseForm(q.factor, features(x))),
  });

  const grid = linspace(axes.x.range);
  const [, ...edges] = envelope(grid.map(exact));
  /** @type {(predict: Predictor) => number} */
  const atPoints = (predict) => (inputs.length ? average(inputs.map((x) => predict(x).std)) : 0);
  const marks = [
    ...bands(masked, grid),
    ...edges.map((edge) => line(grid, edge, reference("95%: linear regression, no noise"))),
  ];
  return {
    ...regression({ points }, axes, marks, { height: 300 }),
    readouts: [
      { label: "Dropout's std at the points", value: atPoints(masked), decimals: 3 },
      { label: "Linear regression's std at the points", value: atPoints(exact), decimals: 3 },
    ],
  };
};
