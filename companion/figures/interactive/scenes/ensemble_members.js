import { average, linspace, rms } from "../core/linalg.js";
import { bundle, envelope, line, reference } from "../core/marks.js";
import { ACTIVATIONS, output } from "../core/network.js";
import { regression } from "../core/regression.js";
import { linearize, train } from "../core/tangent.js";

/**
 * @param {{points: Point[], prior: number, steps: number, probe: number}} state
 * @param {{axes: Rows["axes"], noise: number, starts: Matrix}} given
 * @returns {Scene}
 */
export const scene = (state, { axes, noise, starts }) => {
  const { points, prior, steps } = state;
  const members = starts.map((start) => train(start, points, prior, noise, steps));
  const { predict } = linearize(train(starts[0], points, prior, noise), points, prior, noise);
  const probed = members.map((w) => output(w, state.probe, ACTIVATIONS.tanh));
  const offsets = probed.map((value) => value - average(probed));

  const grid = linspace(axes.x.range, 81);
  const curves = members.map((w) => grid.map((x) => output(w, x, ACTIVATIONS.tanh)));
  const [, ...edges] = envelope(grid.map(predict));
  const marks = [
    ...bundle(grid, curves, "Members"),
    ...edges.map((edge) => line(grid, edge, reference("95%: Laplace, no noise"))),
  ];
  return {
    ...regression(state, axes, marks),
    readouts: [
      { label: "Members' std at the probe", value: rms(offsets), decimals: 2 },
      { label: "Laplace's std at the probe", value: predict(state.probe).std, decimals: 2 },
    ],
  };
};
