"""The labs, worked as a reader works them. Any request that leaves the site fails the test."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from companion import labs
from companion.labs._lab import load
from tests.browser.conftest import ROOT, SITE
from tests.labs import reader
from tools.site.labs import write_assets

pytestmark = pytest.mark.site

NAME, PAGE = "posterior", "book/linear/04-posterior.html"
PATIENCE = 180_000
MARKUP = "<img src=x onerror=alert(1)> $x$ &amp; `a`"
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
VIOLATIONS = """async () => (await axe.run('.lab')).violations
  .map(found => `${found.id}: ${found.nodes[0].html.slice(0, 150)}`)"""


class Student:
    def __init__(self, page, requests):
        self.page, self.requests, self.lab = page, requests, page.locator(".lab")
        self.editor = self.lab.get_by_role("textbox", name="Your Python code")
        self.verdict, self.stage = self.lab.get_by_role("status"), self.lab.locator(".lab-stage")
        self.printed = self.lab.get_by_role("group", name="What your code printed")
        self.details = self.lab.get_by_role("group", name="Details")

    def button(self, name):
        return self.lab.get_by_role("button", name=name, exact=True)

    def wait(self):
        expect(self.button("Stop")).to_be_disabled(timeout=PATIENCE)
        return self.verdict.inner_text()

    def submit(self, button, code):
        self.editor.fill(code)
        self.button(button).click()
        return self.wait()

    def readouts(self):
        shown = self.lab.locator("dd").all()
        return [float(number.get_attribute("data-value")) for number in shown]


@contextmanager
def visit(browser, address, page=PAGE, **options):
    """The route is the context's, so it holds for the worker too."""
    context, faults, requests = browser.new_context(**options), [], []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.set_default_timeout(PATIENCE)
    context.route(lambda url: not url.startswith(address), refuse)
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    tab = context.new_page()
    tab.goto(address + page)
    yield Student(tab, requests)
    context.close()
    assert faults == []


@pytest.fixture
def student(browser, address):
    with visit(browser, address) as student:
        yield student


def test_a_lab_from_the_starter_to_a_pass_and_through_a_reload(student, address):
    assert student.editor.input_value() == reader.starter(NAME)
    expect(student.stage).to_have_text("Not started")
    assert not [url for url in student.requests if "/python/" in url] and not student.page.workers

    student.button("Check").click()
    assert student.wait().startswith("Not started yet")
    assert [url for url in student.requests if url.endswith(".wasm")]

    verdict = student.submit("Check", reader.answer(NAME, "noise left out"))
    assert load(NAME).slips["noise left out"].message in verdict
    expect(student.stage).to_have_text("In progress")
    wrong_picture = student.readouts()

    assert "For the three points" in student.submit("Run", reader.answer(NAME))
    expect(student.details).to_contain_text("0.6667")
    expect(student.stage).to_have_text("In progress")
    assert student.readouts() == pytest.approx(list(reader.readouts(NAME).values()))
    assert student.readouts() != pytest.approx(wrong_picture)

    assert student.submit("Check", reader.answer(NAME)).startswith("Passed")
    student.page.reload()
    expect(student.stage).to_have_text("Passed")
    assert student.editor.input_value() == reader.answer(NAME)

    student.button("Start again").click()
    assert student.editor.input_value() == reader.starter(NAME)
    student.button("Bring my code back").click()
    assert student.editor.input_value() == reader.answer(NAME)

    overview = student.page.context.new_page()
    overview.goto(address + "book/appendix/labs.html")
    expect(overview.locator(".lab-list")).to_contain_text(f"1 of the {len(labs.names())} labs")
    expect(overview.locator(f"[data-progress={NAME}]")).to_contain_text("Passed")
    overview.get_by_role("button", name="Start all labs again").click()
    expect(student.stage).to_have_text("Not started")  # the other tab follows
    overview.get_by_role("button", name="Bring my work back").click()
    expect(student.stage).to_have_text("Passed")

    student.button("Start again").click()
    student.page.reload()
    expect(student.stage).to_have_text("Not started")
    assert student.editor.input_value() == reader.starter(NAME)


def test_errors_printing_and_endless_loops(student):
    code = reader.answer(NAME).replace("np.dot(Phi.T, y)", "(Phi @ y)")
    line = next(n for n, text in enumerate(code.splitlines(), 1) if "Phi @ y" in text)
    assert f"error at line {line}." in student.submit("Run", code)
    expect(student.details).to_contain_text("Phi has shape (3, 2)")
    expect(student.lab.locator(".lab-faulty")).to_contain_text("Phi @ y")
    assert "companion" not in student.details.inner_text()

    assert "error at line 2." in student.submit("Run", "a = 1\nb = (")
    assert "NumPy and Python's standard library" in student.submit("Run", "import scipy")
    assert "micropip" not in student.details.inner_text()
    assert "error at line 1." in student.submit("Run", "input()")
    assert "error at line 1." in student.submit("Run", "def f(): return f()\nf()")
    assert "error at line 1." in student.submit("Run", "print(a)")  # from an earlier run

    student.submit("Run", f"print({MARKUP!r})\nraise ValueError({MARKUP!r})")
    assert student.printed.text_content() == f"{MARKUP}\n"
    expect(student.details).to_contain_text(f"ValueError: {MARKUP}")
    expect(student.lab.locator("img")).to_have_count(0)

    student.editor.fill("while True:\n    print('again')")
    student.button("Run").click()
    expect(student.printed).to_contain_text("Only the first", timeout=PATIENCE)
    expect(student.button("Run")).to_be_disabled()
    with student.page.workers[0].expect_event("close"):
        student.button("Stop").click()
    assert student.wait().startswith("Stopped") and len(student.printed.text_content()) < 11_000
    assert student.submit("Check", reader.answer(NAME)).startswith("Passed")


def test_by_keyboard_alone(student):
    keyboard = student.page.keyboard
    student.page.locator(".hint > summary:below(h2:has-text('Lab:'))").first.focus()
    for _ in range(8):
        keyboard.press("Tab")
        if student.button("Run").evaluate("button => button === document.activeElement"):
            break
    expect(student.button("Run")).to_be_focused()  # Tab has passed through the editor
    assert student.editor.input_value() == reader.starter(NAME)

    keyboard.press("Shift+Tab")
    keyboard.press("Control+A")
    keyboard.type("for n in (6, 7):\nif n > 6:\nprint(n)\n")
    for key in ("Backspace", "Shift+Tab", "Tab", "Backspace"):
        keyboard.press(key)
    keyboard.type("print(n / 2)")
    typed = "for n in (6, 7):\n    if n > 6:\n        print(n)\nprint(n / 2)"
    assert student.editor.input_value() == typed
    keyboard.press("Control+A")
    keyboard.press("Tab")
    assert student.editor.input_value() == "    " + typed.replace("\n", "\n    ")
    keyboard.press("Control+Z")
    assert student.editor.input_value() == typed

    keyboard.press("Control+Enter")
    assert "must define a function" in student.wait()
    assert student.printed.text_content() == "7\n3.5\n"
    keyboard.press("Control+A")
    keyboard.insert_text(reader.answer(NAME))
    keyboard.press("Control+Shift+Enter")
    assert student.wait().startswith("Passed")
    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(student.button("Run")).to_be_focused()


def test_on_a_phone_in_the_dark_and_then_in_the_light(browser, address):
    phone = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    with visit(browser, address, color_scheme="dark", **phone) as student:
        # The coloured copy gives the text area its height, so both must wrap alike.
        student.editor.fill(reader.starter(NAME) + "\n" + reader.answer(NAME, "noise left out"))
        assert student.editor.evaluate("area => area.scrollHeight - area.clientHeight") <= 1
        student.button("Check").tap()
        assert student.wait().startswith("Not yet") and student.readouts()
        assert student.page.evaluate("document.documentElement.scrollWidth") <= 375
        for button in student.lab.get_by_role("button").all():
            assert min(button.bounding_box()[side] for side in ("width", "height")) >= 36
        student.page.add_script_tag(path=AXE)
        for theme in ("dark", "light"):
            student.page.emulate_media(color_scheme=theme)
            expect(student.page.locator("html")).to_have_attribute("data-theme", theme)
            student.page.wait_for_function("!document.getAnimations().length")
            assert student.page.evaluate(VIOLATIONS) == []


def test_a_page_from_a_file_says_how_to_serve_it(browser):
    with visit(browser, f"{SITE.as_uri()}/") as student:
        expect(student.lab.get_by_role("note")).to_contain_text("make serve")
        expect(student.button("Run")).to_be_disabled()


def test_a_book_without_python_says_how_to_turn_it_on(student, tmp_path):
    write_assets(tmp_path, runtime=tmp_path / "nothing")
    assert [path.name for path in tmp_path.iterdir()] == ["lab.js"]
    student.page.route("**/lab.js*", lambda route: route.fulfill(path=tmp_path / "lab.js"))
    student.page.reload()
    expect(student.lab.get_by_role("note")).to_contain_text("install Node.js")
    expect(student.button("Check")).to_be_disabled()


def test_a_failed_download_is_reported_and_can_be_tried_again(student):
    student.page.context.route("**/*.whl", lambda route: route.abort(), times=1)
    assert "could not be loaded" in student.submit("Check", reader.answer(NAME))
    student.button("Check").click()
    assert student.wait().startswith("Passed")


def test_a_browser_that_keeps_nothing_says_so(student):
    student.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error() } }")
    student.editor.fill("a = 1")
    expect(student.lab.get_by_role("note")).to_contain_text("Copy it before you leave")


ASK_THE_WORKER = """([address, job]) => new Promise(done => {
  window.worker ??= new Worker(address, {type: "module"});
  worker.onmessage = ({data}) => ["started", "printed"].includes(data.kind) || done(data);
  worker.postMessage(job);
})"""


def test_every_lab_gives_the_same_verdicts_and_pictures_in_the_browser(student):
    """One worker serves them all, since loading Python takes longer than the labs do."""
    student.submit("Run", "")
    address = student.page.workers[0].url

    def check(name, code):
        job = {"name": name, "code": code, "checking": True}
        return student.page.evaluate(ASK_THE_WORKER, [address, job])["answer"]

    for name in labs.names():
        assert not check(name, reader.starter(name))["report"]["passed"], name
        slip = reader.slips(name)[0]
        assert check(name, reader.answer(name, slip))["report"]["slips"] == [slip], name
        found = check(name, labs.solution(name))
        assert found["report"]["passed"], name
        shown = {r["label"]: r["value"] for r in found["picture"]["given"]["readouts"]}
        assert shown == pytest.approx(reader.readouts(name), rel=1e-3, abs=1e-6), name
