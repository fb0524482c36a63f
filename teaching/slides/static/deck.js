// Typeset the formulas, number the key presses, fit each slide, and start reveal.js.

window.MathJax = {
  tex: { packages: ["base", "ams", "boldsymbol", "html"] },
  svg: { fontCache: "none" },
  options: { enableMenu: false },
  startup: { typeset: false },
};

/** Everything after a pause, each line of a stepwise display, and an answer waits for a key. */
const numberPresses = (slide) => {
  let [press, paused] = [-1, false];
  const wait = (node, index) => {
    if (index < 0) return;
    node.classList.add("fragment");
    node.dataset.fragmentIndex = index;
  };
  for (const part of slide.querySelectorAll(".column > *")) {
    if (part.matches("hr")) {
      [press, paused] = [press + 1, true];
      continue;
    }
    if (paused) wait(part, press);
    for (const node of part.querySelectorAll("[data-press]")) wait(node, ++press);
    const presses = JSON.parse(part.dataset.presses ?? "[0]");
    if (presses.length === 1) continue;
    const rows = part.querySelector("[data-mml-node=mtable]")?.children ?? [];
    for (const [i, row] of [...rows].entries()) if (presses[i]) wait(row, press + presses[i]);
    press += presses.at(-1);
  }
};

const spills = (node) =>
  node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;

/** Shrink the slide's text until it fits. The tests object if that makes it too small to read. */
const fitText = (slide) => {
  const body = slide.querySelector(".body");
  const boxes = [body, ...body.querySelectorAll(".column, pre")];
  const largest = body.querySelector(".figure, .live") ? 30 : 34;
  for (let size = largest; size >= 16; size--) {
    body.style.fontSize = `${size}px`;
    if (!boxes.some(spills)) return;
  }
};

/** Show a live figure as large as will fit, with its controls under or beside its plots. */
const fitLive = (frame) => {
  const { clientWidth: width, clientHeight: height } = frame.parentElement;
  for (let tenths = 16; tenths >= 8; tenths -= 0.5) {
    const scale = tenths / 10;
    frame.style.cssText = `width: ${width / scale}px; height: ${height / scale}px; scale: ${scale}`;
    for (const layout of ["under", "beside"]) {
      frame.dataset.layout = layout;
      if (frame.contentWindow.layOut() <= height / scale) return;
    }
  }
};

window.addEventListener("load", async () => {
  await MathJax.startup.promise;
  await MathJax.typesetPromise([".slides"]);
  // The speaker's window has no style to hide the copy of a formula that screen readers use.
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  const frames = [...document.querySelectorAll(".live iframe")];
  const pages = [document, ...frames.map((frame) => frame.contentDocument)];
  await Promise.all(pages.flatMap((page) => [...page.fonts].map((face) => face.load())));
  for (const [index, slide] of document.querySelectorAll(".slides > section").entries()) {
    slide.querySelector("footer").dataset.number = index + 1;
    numberPresses(slide);
    fitText(slide);
  }
  frames.forEach(fitLive);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true,
    transition: "none",
    backgroundTransition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
});
