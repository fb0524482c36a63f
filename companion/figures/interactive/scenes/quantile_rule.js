import { average } from "../core/linalg.js";
import { dots, line, reference, rule } from "../core/marks.js";

/**
 * @param {{percent: number, ratio: number}} state
 * @param {{y: Vector, means: Vector, percents: Vector, quantiles: Matrix, costTooLow: number, axes: {x: Axis, y: Axis}}} given
 * @returns {Scene}
 */
export const scene = ({ percent, ratio }, { y, means, percents, quantiles, costTooLow, axes }) => {
  /** @type {(stated: Vector) => number} */
  const loss = (stated) =>
    costTooLow * average(stated.map((value, i) => Math.max(ratio * (value - y[i]), y[i] - value)));
  const stated = quantiles[percents.indexOf(percent)];
  const [losses, chosen, ofMean] = [quantiles.map(loss), loss(stated), loss(means)];
  const tooHigh = stated.map((value, i) => value > y[i]);
  const [low, high] = axes.y.range;
  const inset = 0.015 * (high - low);
  const shown = stated.map((value) => Math.min(Math.max(value, low + inset), high - inset));
  /** @type {(values: Vector) => Vector} */
  const beyond = (values) => values.filter((_, i) => shown[i] !== stated[i]);
  /** @type {Look} */
  const halo = { color: "grey", size: 11, opacity: 0.5, label: "Off the scale, drawn at its edge" };
  /** @type {(values: Vector, above: boolean) => Vector} */
  const pick = (values, above) => values.filter((_, i) => tooHigh[i] === above);
  const [theory, top] = [100 / (1 + ratio), 1.05 * Math.max(...losses, ofMean) || 1];
  /** @type {Axis} */
  const lossAxis = { label: "Average loss", range: [0, top] };
  // About three significant digits, in whatever units the loss has.
  const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(top)), 0), 12);
  return {
    panels: [
      {
        title: "Held-out rows",
        span: 2,
        height: 290,
        ...axes,
        marks: [
          line(axes.x.range, axes.x.range, { color: "grey", size: 1 }),
          dots(beyond(y), beyond(shown), halo),
          dots(pick(y, false), pick(shown, false), { color: "blue", size: 4, label: "Too low" }),
          dots(pick(y, true), pick(shown, true), { color: "red", size: 5.5, label: "Too high" }),
        ],
      },
      {
        title: "Lower is better",
        span: 2,
        height: 290,
        x: { label: "Quantile stated (%)", range: [0, 100] },
        y: lossAxis,
        marks: [
          rule(theory, lossAxis, { color: "orange", size: 1.5, label: "Best in theory" }),
          line([0, 100], [ofMean, ofMean], reference("Stating the mean")),
          line(percents, losses, { color: "green", label: "Stating a quantile" }),
          dots([percent], [chosen], { color: "green", size: 9 }),
        ],
      },
    ],
    readouts: [
      { label: "Average loss", value: chosen, decimals },
      { label: "With the mean", value: ofMean, decimals },
      { label: "Too high", value: 100 * average(tooHigh.map(Number)), decimals: 0, unit: "%" },
      { label: "Best in theory", value: theory, decimals: 0, unit: "%" },
    ],
  };
};
