"""The schedules, held to the chapters' prerequisites and to their stated times."""

import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from teaching import schedules
from teaching.schedules.order import faults, prerequisites
from teaching.schedules.schedule import ASSIGNED, CHAPTERS, FILES, read_schedule, reading_hours
from tools.course import BOOK

SCHEDULES = {name: read_schedule(path) for name, path in FILES.items()}


def everything(name, field):
    return [entry for week in SCHEDULES[name].weeks for entry in getattr(week, field)]


@pytest.mark.parametrize("name", SCHEDULES)
def test_nothing_comes_before_what_it_needs(name):
    assert faults(SCHEDULES[name]) == []


def test_prerequisites_reach_back_and_take_in_the_primers_but_not_side_chapters():
    assert prerequisites("1") == set()
    assert prerequisites("13") == {*"AB12345"}
    assert prerequisites("19") == {*"ABC123457", "11", "13", "17", "18"}


@pytest.mark.parametrize(
    ("week", "change", "fault"),
    [
        (3, {"reading": ("4", "3")}, "Week 3: the reading of chapter 4 needs 3 first."),
        (3, {"lectures": ("4", "3")}, "Week 3: the lecture on chapter 4 needs 3 first."),
        (1, {"reading": ("A",)}, "Week 10: the reading of chapter 18 needs 1 first."),
        (6, {"reading": ()}, "Week 7: the reading of chapter 9 needs C first."),
        (4, {"optional": ()}, "Week 8: the optional reading of chapter 10 needs 6 first."),
        (8, {"reading": ("10",)}, "Week 8: the reading of chapter 10 needs 6 first."),
        (2, {"set": ("1",)}, "Week 2: assignment 1 needs 3 first."),
        (3, {"due": ("1",)}, "Week 3: assignment 1 is due, but no earlier row sets it."),
        (5, {"exam": "midterm"}, "Week 5: the exam's question 'drift' needs 7 first."),
        (9, {"milestone": "model"}, "Week 9: the model of the project 'volcanoes' needs 13 first."),
        (7, {"milestone": ""}, "Week 9: the project's baseline comes before its proposal."),
    ],
)
def test_a_fault_in_the_order_is_named(week, change, fault):
    weeks = list(SCHEDULES["term"].weeks)
    weeks[week - 1] = replace(weeks[week - 1], **change)
    assert fault in faults(replace(SCHEDULES["term"], weeks=weeks))


@pytest.mark.parametrize(
    ("name", "meetings", "most_hours", "exams"),
    [
        ("term", 14, 12, ["midterm", "final"]),
        ("short-course", 6, 10, ["short-test"]),
        ("self-study", 20, 8, ["midterm", "final"]),
    ],
)
def test_a_schedule_has_its_length_a_bearable_load_exams_and_a_project(
    name, meetings, most_hours, exams
):
    schedule = SCHEDULES[name]
    assert sum(week.meets for week in schedule.weeks) == meetings
    assert max(map(schedule.hours, schedule.weeks)) <= most_hours
    assert [week.exam for week in schedule.weeks if week.exam] == exams
    assert [week.milestone for week in schedule.weeks].count("report") == 1
    assert everything(name, "set") == everything(name, "due")
    assert all({*week.lectures} <= {*week.reading} for week in schedule.weeks)


def test_the_term_teaches_the_core_path_and_self_study_the_whole_book():
    core = [number for number, chapter in CHAPTERS.items() if chapter.core]
    assert [number for number in everything("term", "lectures") if number.isdigit()] == core
    assert sorted(everything("self-study", "reading")) == sorted(CHAPTERS)
    assert everything("term", "set") == everything("self-study", "set") == list(ASSIGNED)


def test_hours_come_from_the_chapters_own_times():
    stated = {"1": 2, "4": 1.5, "11": 160 / 60, "C": 2.5}
    assert {number: reading_hours(number) for number in stated} == pytest.approx(stated)
    term = SCHEDULES["term"]
    assert term.hours(term.weeks[3]) == 3 + 1.5 + 0.5 + ASSIGNED["1"].hours


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reading: [7]", "reading: [77]", "row 5, under 'reading', '77' is not one of A, B, C, 1"),
        ("reading: [7]", "reading: 7", "row 5, 'reading' must be a list"),
        ("reading: [7]", "raeding: [7]", "row 5, 'raeding' is not one of name"),
        ("exam: final", "exam: resit", "'resit' is not one of midterm"),
        ("reading: [7]", "reading: [9]", "Week 5: the reading of chapter 9 needs C, 7 first"),
    ],
)
def test_the_build_says_what_is_wrong_with_an_edited_file(old, new, message, tmp_path, monkeypatch):
    edited = tmp_path / "term.yml"
    edited.write_text(FILES["term"].read_text("utf-8").replace(old, new), "utf-8")
    monkeypatch.setitem(FILES, "term", edited)
    with pytest.raises(ValueError, match=message):
        schedules.build(tmp_path / "kit")
    assert not (tmp_path / "kit").exists()


@pytest.mark.site
@pytest.mark.parametrize("name", SCHEDULES)
def test_the_kit_and_the_site_show_one_table_whose_links_arrive(name, tmp_path):
    def rows(table):
        return [[cell.get_text().strip() for cell in row(["th", "td"])] for row in table("tr")]

    site = BOOK.parent / "_build" / "html"
    schedules.build(tmp_path)
    kit = BeautifulSoup((tmp_path / f"{name}.html").read_bytes(), "html.parser")
    page = BeautifulSoup((site / "book/appendix/teachers.html").read_bytes(), "html.parser")
    heading = page.find(lambda tag: tag.name == "h3" and SCHEDULES[name].title in tag.get_text())
    assert rows(heading.find_next("table")) == rows(kit.table)
    for link in kit("a"):
        address, anchor = re.fullmatch(r"\.\./\.\./html/(.+)#(.+)", link["href"]).groups()
        assert f'id="{anchor}"' in (site / address).read_text("utf-8")
