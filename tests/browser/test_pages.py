"""Every built page, on a phone, on a laptop and on paper.

Loading and typesetting are slow, so each page is opened once and taken through all the checks.
"""

import json
import re
from pathlib import Path

import pytest

from tests.browser import measures
from tests.browser.conftest import PAGES, ROOT, watched_tab
from tests.browser.measures import CUT, INLINE, LAPTOP, PHONE, SETTLE, TABLES, displays, sound

pytestmark = pytest.mark.site

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
LARGER_PHONE = {"width": 390, "height": 800}
A4 = {"width": 665, "height": 986}  # in pixels, less the margins

CLOSED_FOLDS = "[...document.querySelectorAll('article details:not([open])')]"
PLOTS = "[...document.querySelectorAll('.plot img')].map(img => img.currentSrc)"
IMAGES_LOADED = "[...document.querySelectorAll('article img')].every(img => img.complete)"
THEME_MEASURED = "new Promise(done => setTimeout(done, 350))"  # it waits 300 ms after a change


def resize(tab, size):
    tab.set_viewport_size(size)
    tab.evaluate(SETTLE)
    tab.wait_for_function(IMAGES_LOADED)


def on_a_phone(tab, shown):
    return {
        "displays": [d for d in shown if not (sound(d) or d["scrolls"])],
        "altered": tab.evaluate(measures.ALTERED),
        "inline formulas": tab.evaluate(CUT, INLINE),
        "tables": tab.evaluate(CUT, TABLES),
        "tab stops": tab.evaluate(measures.TAB_STOPS),
        "plots that leave their sliders": tab.evaluate(measures.UNPINNED),
        "too wide by": tab.evaluate(measures.TOO_WIDE),
    }


def on_a_larger_phone(tab, name):
    tab.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    resize(tab, LARGER_PHONE)
    tab.evaluate(THEME_MEASURED)
    tab.add_script_tag(path=AXE)
    is_chapter = bool(re.match(r"(\d\d|[abc])-", Path(name).name))
    needs_figure = is_chapter or name == "book/index.html"
    return {
        "formulas": tab.evaluate(measures.BAD_FORMULAS),
        "images": tab.evaluate(measures.WITHOUT_ALT_TEXT),
        "too wide by": tab.evaluate(measures.TOO_WIDE),
        "no figure to drag": needs_figure and not tab.get_by_role("button", name="Reset").count(),
        "no lab": is_chapter and tab.get_by_role("button", name="Check", exact=True).count() != 1,
        "accessibility": tab.evaluate(measures.SERIOUS_VIOLATIONS),
    }


def on_a_laptop(tab):
    resize(tab, LAPTOP)
    return {"formulas too wide": tab.evaluate(measures.CLIPPED_FORMULAS)}


def on_paper(tab, folds):
    """Printed from the dark theme and with the folds closed, both of which it must undo."""
    folds.evaluate("folds => folds.forEach(fold => fold.open = false)")
    tab.emulate_media(media="print", color_scheme="dark")
    resize(tab, A4)
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    return {
        "displays": [d["text"] for d in displays(tab) if not (d["whole"] and d["clear"])],
        "altered": tab.evaluate(measures.ALTERED),
        "cut": tab.evaluate(CUT, f"pre, img, .interactive-figure, {INLINE}, {TABLES}"),
        "hidden": tab.evaluate(measures.HIDDEN),
        "pale": tab.evaluate(measures.PALE),
        "too wide by": tab.evaluate(measures.TOO_WIDE),
    }


def examine(tab, address, name):
    """What each check found, by where it looked, and the counts for the whole book's shares."""
    tab.set_viewport_size(PHONE)
    tab.emulate_media(media="screen", color_scheme="light")
    tab.goto(address + name)
    tab.evaluate(SETTLE)
    folds = tab.evaluate_handle(CLOSED_FOLDS)
    tab.evaluate(measures.OPEN_FOLDS)
    tab.evaluate(SETTLE)
    shown, plots = displays(tab), tab.evaluate(PLOTS)
    found = {
        "phone": on_a_phone(tab, shown),
        "larger phone": on_a_larger_phone(tab, name),
        "laptop": on_a_laptop(tab),
        "paper": on_paper(tab, folds),
    }
    narrow = sum("-narrow" in plot for plot in plots)
    return found, [sum(map(sound, shown)), len(shown), narrow, len(plots)]


@pytest.fixture(scope="module")
def report(browser, address, tmp_path_factory, worker_id):
    """A page's faults and counts. They are kept in a folder that this run's workers share."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder if worker_id == "master" else folder.parent
    tab, errors = watched_tab(browser, address)  # one for all pages, since a new one starts slowly

    def report(name):
        path = folder / f"{name.replace('/', '-')}.json"
        if not path.exists():
            errors.clear()
            try:
                found, counts = examine(tab, address, name)
            finally:
                tab.goto("about:blank")
            found["browser"] = {"errors and requests that leave": errors}
            faults = {
                f"{place}: {kind}": what
                for place, kinds in found.items()
                for kind, what in kinds.items()
                if what
            }
            draft = path.with_suffix(f".{worker_id}")
            draft.write_text(json.dumps({"faults": faults, "counts": counts}))
            draft.replace(path)
        return json.loads(path.read_text())

    yield report
    tab.close()


@pytest.mark.parametrize("name", PAGES)
def test_page_reads_everywhere(report, name):
    faults = report(name)["faults"]
    assert not faults, json.dumps(faults, indent=2, ensure_ascii=False)


def test_a_phone_shows_nearly_all_displays_whole_and_most_plots_narrow(report):
    # Backwards, so that a worker that is still going through the pages is met only once.
    counts = [report(name)["counts"] for name in reversed(PAGES)]
    whole, shown, narrow, plots = map(sum, zip(*counts, strict=True))
    print(f"{whole} of {shown} displays are whole; {narrow} of {plots} plots narrow")
    assert whole >= 0.98 * shown > 0
    assert narrow >= 0.9 * plots > 0
