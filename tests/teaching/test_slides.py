"""The decks say only what their chapters say, and a deck that does not is refused."""

import re

import numpy as np
import pytest
from PIL import Image

from teaching.slides.chapter import Item, find, name_of, offers, saved
from teaching.slides.deck import DECKS, DeckError, Reference, deck_path, read_deck
from teaching.slides.faults import unfounded_numbers
from teaching.slides.formulas import lay_out, steps_of
from teaching.slides.pages import closing, render
from teaching.slides.pictures import crop
from tools.course import chapters

WRITTEN = [chapter for chapter in chapters() if deck_path(chapter).exists()]
POSTERIOR = next(chapter for chapter in chapters() if chapter.label == "posterior")
ITEMS = offers(POSTERIOR, saved(POSTERIOR))
each_deck = pytest.mark.parametrize("chapter", WRITTEN, ids=lambda chapter: chapter.path.stem)


@pytest.fixture
def slide(tmp_path):
    def read(body, notes="Notes: Say this."):
        (tmp_path / "deck.md").write_text(f"Notes: Welcome.\n## Point\n{body}\n{notes}\n")
        return read_deck(tmp_path / "deck.md")[1]

    return read


def test_every_chapter_has_a_deck():
    assert {path.name for path in DECKS.iterdir()} == {deck_path(c).name for c in chapters()}


@each_deck
def test_a_deck_has_notes_and_keeps_to_its_chapter(chapter):
    slides, items = read_deck(deck_path(chapter)), offers(chapter, saved(chapter))
    assert [slide.place for slide in slides if len(slide.notes.split()) < 10] == []
    assert unfounded_numbers(chapter, slides) == []
    for slide in [*slides, closing(chapter)]:
        # A saved notebook has no pictures to draw.
        for entry in list(slide.body):
            if isinstance(entry, Reference) and entry.kind in ("figure", "live"):
                find(items, entry.kind, entry.target)
                slide.body.remove(entry)
        render(slide, chapter, items)


def test_the_listed_names_find_their_items():
    assert [find(ITEMS, item.kind, name_of(item, ITEMS)) for item in ITEMS] == ITEMS


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("@equation eq-gone", "has no equation 'eq-gone'"),
        (r"@equation \Lambda", "is ambiguous(.|\n)*@equation eq-posterior-square"),
        ("@equation[steps 2-9] eq-posterior-ridge", "run from 1 to 2"),
        ("@equation[steps 0] eq-posterior-ridge", "cannot read the option"),
        ("@picture fig-posterior-data", "The kinds are"),
        ("@output prior_std = 30.0", "prints nothing"),
        ("$$a = b$$", "no displays of its own"),
        ("$a = b$", "no displays of its own"),
        ("![a](b.png)", "no code or pictures of its own"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(slide, body, message):
    with pytest.raises(DeckError, match=f"deck.md:3: .*{message}"):
        render(slide(body), POSTERIOR, ITEMS)


def test_a_slide_needs_notes(slide):
    with pytest.raises(DeckError, match="needs speaker's notes"):
        slide("Words.", notes="")


def test_an_unchecked_display_is_refused(slide):
    with pytest.raises(DeckError, match=r"does not check this display \(too hard\)"):
        render(slide("@equation"), POSTERIOR, [Item("equation", "% unchecked: too hard\na = b")])


def test_a_number_that_the_chapter_lacks_is_reported(slide):
    words = slide("Of 10,000 cars, 45.9 or 45.8, in chapter 23.", "Notes: 35 minutes for 777.")
    reported = unfounded_numbers(POSTERIOR, [words])
    assert [fault.split()[3] for fault in reported] == ["45.8", "777"]


def test_words_stay_text(slide):
    assert "<script>" not in render(slide("<script>$a<script>$"), POSTERIOR, ITEMS)


def test_a_derivation_is_cut_only_between_its_steps():
    steps = steps_of(
        r"\begin{aligned} &f \\ &= a && \text{one} \\ &\quad + b \\"
        r" &= \begin{bmatrix} c & d \\ e & g \end{bmatrix} \end{aligned}"
    )
    assert [len(step) for step in steps] == [3, 1]
    assert lay_out(steps, join=False)[1] == [0, 0, 0, 1]
    assert r"f & = a + b && \class{reason}{\text{one}}" in lay_out(steps, join=True)[0]
    assert r"\cdots & = \begin{bmatrix} c & d \\ e & g" in lay_out(steps[1:], join=True)[0]


def test_joining_keeps_every_symbol_of_every_display_in_order():
    def symbols(tex):
        tex = re.sub(r"&&.*?(?=\\\\|$)", "", tex, flags=re.S)
        layout = r"\\(begin|end)\{(aligned|gathered)\}|\\\\(\[\d[\w.]*\])?|\\q?quad|[\s&{}.,]"
        return re.sub(layout, "", tex)

    for chapter in chapters():
        for item in offers(chapter, saved(chapter)):
            if item.kind == "equation":
                tex = re.sub(r"(?<!\\)%.*", "", item.text)
                assert symbols(lay_out(steps_of(tex), join=True)[0]) == symbols(tex)


def test_a_figure_is_cut_in_the_gap_between_unequal_panels():
    pixels = np.zeros((10, 100), np.uint8)
    pixels[:, 54:60] = 255
    reference = Reference("figure", {"columns": "1 of 2"}, "", "")
    assert crop(Image.fromarray(pixels), reference).size == (57, 10)
    with pytest.raises(DeckError, match="no blank gap"):
        crop(Image.fromarray(pixels * 0), reference)
