"""What a reader does on a page: answers questions, opens folds, and looks things up in place."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import SITE

pytestmark = pytest.mark.site

CHAPTER = "book/linear/04-posterior.html"
BORDER = "choice => getComputedStyle(choice).borderColor"


def visit(page, address):
    page.goto(address)
    page.evaluate("window.MathJax?.startup?.promise")


def test_a_quick_question_is_answered_by_mouse_or_keyboard(tab, address):
    visit(tab, address + CHAPTER)
    quiz = tab.locator(".quiz").first
    right, wrong = quiz.locator(".choice.correct"), quiz.locator(".choice:not(.correct)").first
    assert "Correct." not in quiz.inner_text()
    assert right.evaluate(BORDER) == wrong.evaluate(BORDER)
    wrong.locator("summary").click()
    assert "No." in quiz.inner_text() and "Correct." not in quiz.inner_text()
    right.locator("summary").press("Enter")
    assert "Correct." in quiz.inner_text()
    assert right.evaluate(BORDER) != wrong.evaluate(BORDER)


def test_a_click_on_a_solutions_words_opens_that_solution_alone(tab, address):
    visit(tab, address + CHAPTER)
    solutions = tab.locator("details.solution")
    solutions.get_by_text("Exercise 4.1").first.click()
    solutions.get_by_text("Exercise 4.2").first.click()
    lab, *exercises = solutions.evaluate_all("all => all.map(one => one.open)")
    assert not lab and exercises[:3] == [True, True, False]
    assert tab.locator("details.hint[open]").count() == 0


def test_hovering_shows_a_term_an_equation_and_a_citation_in_place(tab):
    tab.unroute_all()
    tab.set_viewport_size({"width": 1280, "height": 800})
    visit(tab, (SITE / CHAPTER).as_uri())  # from a file, where nothing can be fetched
    preview = tab.locator(".preview")
    tab.locator("a.term[href$='#term-design-matrix']:visible").first.hover()
    expect(preview).to_contain_text("Design matrix.", timeout=30_000)
    expect(preview.get_by_role("link")).to_contain_text("Chapter 1")
    tab.keyboard.press("Escape")
    expect(preview).to_have_count(0)

    number = tab.locator("a.reference[href*='#equation-']:visible").first
    number.hover()
    expect(preview.locator("mjx-container")).to_be_visible(timeout=30_000)
    expect(preview.locator(".eqno")).to_have_text(number.inner_text())

    tab.locator("article a[href*='bibliography.html#']", has_text="2006").first.hover()
    expect(preview).to_contain_text("Pattern Recognition and Machine Learning", timeout=30_000)


def test_a_tap_shows_a_term_and_the_link_inside_leads_to_where_it_is_taught(browser, address):
    with browser.new_context(viewport={"width": 375, "height": 667}, has_touch=True) as phone:
        page = phone.new_page()
        visit(page, address + CHAPTER)
        page.locator("a.term[href$='#term-design-matrix']:visible").first.tap()
        page.locator(".preview").wait_for()
        box = page.locator(".preview").bounding_box()
        assert page.url == address + CHAPTER
        assert box["x"] >= 0 and box["x"] + box["width"] <= 375
        page.locator(".preview > a").tap()
        page.wait_for_url(address + "book/linear/01-least-squares.html#term-design-matrix")


def test_the_map_marks_all_that_a_chapter_rests_on(tab, address):
    visit(tab, address + "book/index.html")
    tab.locator(".course-map").get_by_role("link", name="Kernels", exact=True).focus()
    assert tab.locator(".stop.needed b").all_inner_texts() == ["1", "2", "3", "4", "5", "7", "8"]
    assert tab.locator(".stop.core b").all_inner_texts()[:7] == ["1", "2", "3", "4", "5", "7", "9"]
