"""One headless Chromium for all the browser tests, the built site, and a reader for figures."""

import os
import threading
from decimal import Decimal
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tools.chromium import ChromiumMissing, chromium

ROOT = Path(__file__).parents[2]
SITE = Path(os.environ.get("BOOK_SITE", ROOT / "_build" / "html"))
PAGES = sorted(
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for pattern in ("*.md", "*.ipynb", "*/*.md", "*/*.ipynb")
    for path in (ROOT / "book").glob(pattern)
)


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as running:
            yield running
    except ChromiumMissing as error:
        if os.environ.get("CI"):
            pytest.fail(f"{error} CI must run the browser tests.", pytrace=False)
        pytest.skip(str(error))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def watched_tab(browser, address):
    """A phone-sized tab, and the list that collects its console errors and requests that leave."""
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []

    def refuse(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    page.set_default_timeout(120_000)
    page.route(lambda url: not url.startswith(address), refuse)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    return page, faults


@pytest.fixture
def tab(browser, address):
    """A phone-sized tab, which fails the test on a console error or a request that leaves."""
    page, faults = watched_tab(browser, address)
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(browser, tmp_path):
    """Open figures from a file. An error, or a request for anything else, fails the test."""
    pages, faults, path = [], [], tmp_path / "figures.html"

    def show(*figures, width=800, **options):
        head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Figures</title><main>'
        path.write_text(head + "".join(figure.to_html() for figure in figures), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 1400}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda got: got.url == path.as_uri() or faults.append(got.url))
        page.goto(path.as_uri())
        return Reader(page)

    yield show
    for page in pages:
        page.close()
    assert not faults


class Reader:
    """Works a figure as a reader does: by mouse, keyboard and the names of the controls."""

    def __init__(self, page, index=0):
        self.page, self.figure = page, page.locator(".interactive-figure").nth(index)

    def at(self, index):
        """The reader of another figure on the page."""
        return Reader(self.page, index)

    @property
    def state(self):
        return self.figure.evaluate("figure => figure.state")

    @property
    def numbers(self):
        """The readouts before rounding, having checked that the text shows them rounded."""
        shown = self.figure.locator("dd").evaluate_all(
            "all => all.map(dd => [dd.dataset.value, dd.firstChild.textContent])"
        )
        for value, text in shown:
            rounded = Decimal(text.replace("−", "-"))
            assert abs(float(rounded) - float(value)) <= 0.501 * 10 ** rounded.as_tuple().exponent
        return [float(value) for value, _ in shown]

    def shows(self, *expected):
        assert self.numbers == pytest.approx([float(value) for value in expected], abs=1e-6, rel=0)

    def slider(self, name):
        return self.figure.get_by_role("slider", name=name, exact=True)

    def drag(self, name, dx, dy=0):
        """Drag a handle by some pixels. It must change something."""
        before, (x, y) = self.state, self.place(self.slider(name))
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=2)
        self.page.mouse.up()
        assert self.state != before

    def slide(self, name, share):
        """Press on a native slider, this share of the way along it."""
        before = self.state
        self.page.mouse.click(*self.place(self.slider(name), share))
        assert self.state != before

    def click_plot(self, across, down):
        self.page.mouse.click(*self.place(self.figure.locator(".clickable").first, across, down))

    def choose(self, name, option):
        self.figure.get_by_role("combobox", name=name).select_option(label=option)

    def press(self, name, role="button"):
        self.figure.get_by_role(role, name=name, exact=True).click()

    def place(self, locator, across=0.5, down=0.5):
        box = locator.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]
