"""Scripts that measure a built page, on a screen and on paper."""

PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}

# Waits for MathJax, and for whatever follows a change of size.
SETTLE = """async () => {
  await window.MathJax?.startup?.promise;
  for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
}"""

OPEN_FOLDS = """() => {
  for (const fold of document.querySelectorAll('article details')) {
    fold.open = true;
  }
}"""

# One record for each display in an element.
DISPLAYS = """root => [...root.querySelectorAll('mjx-container[display]')].map(formula => {
  const box = formula.parentElement, size = node => parseFloat(getComputedStyle(node).fontSize);
  const lines = [...formula.querySelectorAll('mjx-math')].filter(line => line.offsetWidth);
  const edges = lines.map(line => line.getBoundingClientRect());
  const {left, right} = box.getBoundingClientRect();
  const marks = [box.querySelector('.eqno'), box.nextElementSibling?.closest('.checked-mark')];
  const meets = (a, b) =>
    a.left < b.right - 4 && b.left < a.right - 4 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  return {
    text: formula.textContent.slice(0, 60),
    whole: lines.length > 0 && edges.every(edge => edge.left > left - 1 && edge.right < right + 1),
    legible: lines.every(line => size(line) >= Math.max(13, 0.8 * size(box))),
    clear: !marks.some(mark => mark && edges.some(e => meets(e, mark.getBoundingClientRect()))),
    scrolls: formula.matches('.scrolls[tabindex="0"]'),
    spoken: formula.querySelectorAll('mjx-assistive-mml math').length === 1,
    relaid: Boolean(formula.querySelector('.formula-lines')),
  };
})"""

# The formulas whose lines do not hold exactly the glyphs of the original, in their order.
ALTERED = """() => [...document.querySelectorAll('.formula-lines')].filter(lines => {
  const glyphs = node => [...node.querySelectorAll('mjx-c, mjx-utext, mjx-line, [class*=mjx-c]')]
    .map(glyph => glyph.tagName + glyph.className + glyph.textContent)
    .filter(glyph => !glyph.includes('mjx-c2061')).join();  // the invisible sign of application
  return glyphs(lines) !== glyphs(lines.nextElementSibling);
}).map(lines => lines.parentElement.textContent)"""

# The starts of the elements of this kind that reach outside the article, or scroll.
CUT = """selector => {
  const article = document.querySelector('article'), {right} = article.getBoundingClientRect();
  return [...article.querySelectorAll(selector)]
    .filter(node => node.checkVisibility() && !node.closest('.stacked thead'))
    .filter(node => node.getBoundingClientRect().right > right + 1
      || (node.matches('pre, :has(> table)') && node.scrollWidth > node.clientWidth + 1))
    .map(node => node.textContent.trim().slice(0, 60));
}"""
INLINE = "mjx-container:not([display]) mjx-math"
TABLES = "table, td, .pst-scrollable-table-container"
TOO_WIDE = "Math.max(0, document.documentElement.scrollWidth - innerWidth)"

BAD_FORMULAS = r"""() => {
  const broken = 'mjx-merror, mjx-container [style*="color: red"], .math:not(:has(mjx-container))';
  const prose = document.querySelector('article').cloneNode(true);
  prose.querySelectorAll('pre, code, script, style, mjx-container').forEach(e => e.remove());
  const raw = prose.textContent.match(/.{0,20}(\$|\\[a-zA-Z]{2}).{0,20}/g) ?? [];
  return [...document.querySelectorAll(broken)].map(e => e.textContent).concat(raw);
}"""
CLIPPED_FORMULAS = """() => [...document.querySelectorAll('mjx-container[display]')]
  .filter(box => box.firstChild.getBoundingClientRect().width > box.clientWidth + 1)
  .map(box => box.textContent)"""
WITHOUT_ALT_TEXT = """() => [...document.querySelectorAll('article img')]
  .filter(img => img.alt.split(' ').length < 8 || !img.naturalWidth).map(img => img.src)"""
TAB_STOPS = """() => [...document.querySelectorAll('mjx-container, .checked-mark, .eqno a')]
  .filter(node => node.tabIndex >= 0 && !node.matches('.scrolls')).length"""
UNPINNED = """() => [...document.querySelectorAll('.interactive-figure')].filter(figure => {
  const last = [...figure.shadowRoot.querySelectorAll('input[type=range]')].at(-1);
  if (!last) return false;
  last.style.scrollMargin = '0';
  last.scrollIntoView({block: 'end', behavior: 'instant'});
  const {top, bottom} = figure.shadowRoot.querySelector('.panels').getBoundingClientRect();
  return top < 40 || bottom > last.getBoundingClientRect().top;
}).map(figure => figure.shadowRoot.querySelector('header b').textContent)"""
HIDDEN = """() => [...document.querySelectorAll('article :is(.admonition, details) p')]
  .filter(p => !p.checkVisibility({opacityProperty: true, visibilityProperty: true}))
  .filter(p => !p.closest('details.hide, .cell-label')).map(p => p.textContent.slice(0, 60))"""
PALE = r"""() => [...new Set([...document.querySelectorAll('article :is(p, a, pre span, mjx-math)')]
  .filter(node => node.checkVisibility() && node.textContent.trim())
  .map(node => getComputedStyle(node).color))]
  .filter(color => color.match(/[\d.]+/g).slice(0, 3).reduce((sum, c) => sum + +c, 0) > 300)"""

# Axe's time grows with the number of elements, and about half of a chapter's are the glyphs of
# formulas. So they are taken out while it runs, unless they hold something that it could judge.
SERIOUS_VIOLATIONS = """async () => {
  const formulas = [...document.querySelectorAll('mjx-math')]
    .filter(math => math.closest('[aria-hidden=true]') && !math.textContent)
    .filter(math => !math.querySelector('a, [tabindex], [role]'))
    .map(math => [math, [...math.children], math.style.cssText, math.getBoundingClientRect()]);
  for (const [math, , , {width, height}] of formulas) {
    math.replaceChildren();
    math.style.cssText += `box-sizing: border-box; width: ${width}px; height: ${height}px`;
  }
  const slight = axe._audit.rules.filter(rule => ['minor', 'moderate'].includes(rule.impact));
  const rules = Object.fromEntries(slight.map(rule => [rule.id, {enabled: false}]));
  const {violations} = await axe.run('article', {rules, resultTypes: ['violations']});
  for (const [math, glyphs, style] of formulas) {
    math.append(...glyphs);
    math.style.cssText = style;
  }
  return violations
    .map(found => `${found.id} (${found.nodes.length}): ${found.nodes[0].html.slice(0, 150)}`);
}"""


def displays(tab, selector="article"):
    return tab.locator(selector).first.evaluate(DISPLAYS)


def sound(display):
    return display["whole"] and display["legible"] and display["clear"] and display["spoken"]
