// Visits every slide with all of it showing, and returns what is wrong. Sizes are in pixels of a
// slide that is 720 high.
(async () => {
  const LEAST = { words: 22, "code or a table": 16, "a figure's labels": 13.5, live: 11 };
  const LABEL = (10 / 72) * 150; // the book's plots have 10-point labels, at 150 dots to the inch
  const faults = [];
  for (const [index, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(index, 0, 999);
    const found = new Set();
    const small = (what, size, least) => {
      if (size < least) found.add(`too small: ${what} at ${size.toFixed(1)} px, below ${least}`);
    };
    const foot = slide.querySelector("footer").getBoundingClientRect().top;
    for (const column of slide.querySelectorAll(".column")) {
      const room = column.getBoundingClientRect();
      const top = column.closest(".body").getBoundingClientRect().top;
      const parts = ":scope > :not(hr), li, pre, table, mjx-container > svg";
      for (const node of column.querySelectorAll(parts)) {
        const box = node.getBoundingClientRect();
        const right = Math.max(box.right, node.matches("pre") ? box.left + node.scrollWidth : 0);
        if (box.bottom > foot + 1 || box.top < top - 6) found.add("overflows: too tall");
        if (right > room.right + 2 || box.left < room.left - 2) found.add("overflows: too wide");
      }
      for (const node of column.querySelectorAll("p, li, .equation .math, pre, td")) {
        const what = node.matches("pre, td") ? "code or a table" : "words";
        small(what, Number.parseFloat(getComputedStyle(node).fontSize), LEAST[what]);
      }
    }
    const headline = slide.querySelector("h1, h2");
    const lines = headline.offsetHeight / Number.parseFloat(getComputedStyle(headline).lineHeight);
    if (lines > 2.5 || headline.scrollWidth > headline.clientWidth + 1) {
      found.add("overflows: the headline is too long");
    }
    for (const image of slide.querySelectorAll(".figure img")) {
      const { width, height, naturalWidth, naturalHeight } = image;
      const scale = Math.min(width / naturalWidth, height / naturalHeight) || 0;
      small("a figure's labels", LABEL * scale, LEAST["a figure's labels"]);
    }
    for (const frame of slide.querySelectorAll(".live iframe")) {
      // The figure draws itself again once it has seen its new width.
      for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
      const figure = frame.contentDocument.querySelector(".interactive-figure");
      if (!figure.shadowRoot?.querySelector(".panel path")) found.add("the live figure is empty");
      if (figure.offsetHeight > frame.clientHeight + 1) found.add("overflows: the live figure");
      small("a live figure's labels", 12 * Number(frame.style.scale), LEAST.live);
    }
    for (const error of slide.querySelectorAll("[data-mjx-error]")) {
      found.add(`MathJax: ${error.dataset.mjxError}`);
    }
    if (slide.querySelector(".math:not(:has(svg))")) found.add("MathJax: a formula is not typeset");
    for (const fault of found) faults.push(`${slide.dataset.place} (slide ${index + 1}): ${fault}`);
  }
  return faults;
})();
