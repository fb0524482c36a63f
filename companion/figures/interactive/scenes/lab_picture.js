// A lab's picture, which Python has already computed. JSON has null where Python had NaN.

/** @type {(value: number | null) => number} */
const number = (value) => value ?? NaN;

/** @type {(state: State, given: Scene) => Scene} */
export const scene = (_, { panels, readouts }) => ({
  panels: panels.map((panel) => ({
    ...panel,
    marks: panel.marks.map((mark) => ({ ...mark, x: mark.x.map(number), y: mark.y.map(number) })),
  })),
  readouts: readouts.map((readout) => ({ ...readout, value: number(readout.value) })),
});
