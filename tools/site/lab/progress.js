// The reader's code and progress, which stay in their own browser.

/** @type {(name: string) => string} */
export const keyOf = (name) => `lse-to-bayes:lab:${name}`;

/** @type {(name: string) => LabProgress} */
export const recall = (name) => {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name)) ?? "{}");
  } catch {
    return {};
  }
};

/** Returns false if the browser refuses to keep it. @type {(name: string, progress: LabProgress) => boolean} */
export const keep = (name, progress) => {
  try {
    localStorage.setItem(keyOf(name), JSON.stringify(progress));
    return true;
  } catch {
    return false;
  }
};

/** @type {(progress: LabProgress) => string} */
export const stageOf = ({ code, passed }) => {
  if (passed) return "Passed";
  return code === undefined ? "Not started" : "In progress";
};
