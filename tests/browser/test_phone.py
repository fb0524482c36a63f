"""The built site on a phone: how formulas, tables, plots and live figures respond."""

import pytest

from tests.browser.conftest import PAGES, SITE
from tests.browser.measures import ALTERED, LAPTOP, OPEN_FOLDS, PHONE, SETTLE, displays, sound

pytestmark = pytest.mark.site

TURNED = {"width": 667, "height": 375}
CHAPTER = next(name for name in PAGES if name.endswith("-sparse.html"))

TYPESET = """async ([tex, width]) => {
  const box = Object.assign(document.createElement('div'), {id: 'trial', className: 'math'});
  box.style.width = `${width}px`;
  box.textContent = `\\\\[${tex}\\\\]`;
  document.querySelector('#trial')?.remove();
  document.querySelector('article').append(box);
  await MathJax.typesetPromise([box]);
  fitFormulas(box);
}"""


def visit(tab, url, size=PHONE):
    tab.set_viewport_size(size)
    tab.goto(url)
    tab.evaluate(SETTLE)


def test_formulas_follow_their_boxes(tab, address):
    visit(tab, address + CHAPTER)
    tab.evaluate(OPEN_FOLDS)
    counts = []
    for size in (PHONE, TURNED, LAPTOP, PHONE):
        tab.set_viewport_size(size)
        tab.evaluate(SETTLE)
        assert [display for display in displays(tab) if not sound(display)] == []
        counts.append(sum(display["relaid"] for display in displays(tab)))
    assert counts[0] == counts[3] > counts[1] >= counts[2]

    # A copy of a fitted formula, in a narrower box that is shown later.
    tab.evaluate("""() => {
      const box = Object.assign(document.createElement('div'), {id: 'copy', hidden: true});
      box.style.width = '260px';
      box.append(document.querySelector('div.math:has(.reason)').cloneNode(true));
      document.body.append(box);
      fitFormulas(box);
      box.hidden = false;
    }""")
    tab.evaluate(SETTLE)
    assert [sound(display) for display in displays(tab, "#copy")] == [True]

    terms = " + ".join(f"a_{{{i}}} x^{{{i}}}" for i in range(12))
    words = "so " * 40
    for tex in (
        rf"f(x) = \exp\left( -\left( {terms} \right)^2 \right)",
        rf"\begin{{aligned}} a &= {terms} & b &= 2 \\ &= c && \text{{{words}}} \end{{aligned}}",
        rf"\begin{{gathered}} \lVert {terms} \rVert^2 \\ x \qquad \text{{é}} \end{{gathered}}.",
    ):
        tab.evaluate(TYPESET, [tex, 240])
        assert [sound(display) for display in displays(tab, "#trial")] == [True], tex
        assert tab.evaluate(ALTERED) == []

    tab.evaluate(TYPESET, [rf"\sqrt{{{terms}}}", 240])
    assert [display["scrolls"] for display in displays(tab, "#trial")] == [True]
    hint = "formula => getComputedStyle(formula, '::after').content"
    assert "Scroll" in tab.locator("#trial mjx-container").evaluate(hint)


def test_a_table_restacks_with_its_labels_and_returns(tab, address):
    visit(tab, address + "book/manual/contributing.html")
    table = tab.locator("article table.stacked").first
    headings = table.locator("thead th").all_text_contents()
    labels = table.locator("tbody tr").first.locator(".cell-label")
    assert labels.all_text_contents() == headings
    assert table.get_by_role("columnheader").count() == len(headings)
    tab.set_viewport_size(LAPTOP)
    tab.evaluate(SETTLE)
    assert tab.locator("table.stacked, .cell-label:visible").count() == 0


def test_a_tap_enlarges_a_plot_and_escape_closes_it(tab, address):
    visit(tab, address + CHAPTER)
    plot, dialog = tab.locator("button.plot").first, tab.get_by_role("dialog", name="Enlarged plot")
    narrow = plot.locator("source").get_attribute("srcset")
    assert (SITE / CHAPTER).parent.joinpath(narrow).is_file()
    plot.click()
    assert dialog.locator("img").bounding_box()["width"] >= 700
    tab.keyboard.press("Escape")
    assert not dialog.is_visible()
    assert plot.evaluate("plot => plot === document.activeElement")
    tab.set_viewport_size(LAPTOP)
    tab.wait_for_function("!document.querySelector('.plot img').currentSrc.includes('-narrow')")


def test_the_nearest_of_two_overlapping_handles_moves(tab, address):
    visit(tab, address + next(name for name in PAGES if name.endswith("-variational.html")))
    figure = tab.locator(".interactive-figure", has=tab.get_by_role("slider", name="Mean of q"))
    for name, moved, kept in (("Mean of q", "mean", "std"), ("Widths of q", "std", "mean")):
        figure.get_by_role("button", name="Best mean field for KL(q ‖ p)").click()
        figure.locator("header").scroll_into_view_if_needed()
        handle, before = figure.get_by_role("slider", name=name), figure.evaluate("f => f.state")
        handle.hover(force=True)
        box = handle.bounding_box()
        tab.mouse.down()
        tab.mouse.move(box["x"] + 40, box["y"] - 10, steps=2)
        tab.mouse.up()
        after = figure.evaluate("f => f.state")
        assert after[moved] != before[moved]
        assert after[kept] == before[kept]
        assert handle.evaluate("handle => handle.matches(':focus')")
