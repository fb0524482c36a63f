"""The kit as a whole: its seed, and the page that leads to everything."""

import pytest

from teaching.__main__ import choose_seed
from tests.browser.test_site import broken_links
from tests.teaching.built import KIT


def test_a_seed_is_drawn_once_and_then_reused(tmp_path):
    first = choose_seed(None, tmp_path / "seeds.txt")
    assert choose_seed(None, tmp_path / "seeds.txt") == first >= 10**19
    assert choose_seed(None, tmp_path / "another.txt") != first
    assert (tmp_path / "seeds.txt").read_text().split() == [str(first)]


@pytest.mark.parametrize("saved", [b"1234567890\n", b"1234567890", b"\xef\xbb\xbf1234567890 \r\n"])
def test_a_new_seed_takes_over_and_the_old_one_is_kept(tmp_path, saved):
    record = tmp_path / "seeds.txt"
    record.write_bytes(saved)
    assert choose_seed(None, record) == 1234567890
    assert choose_seed(9876543210, record) == choose_seed(None, record) == 9876543210
    assert record.read_text("utf-8-sig").split() == ["1234567890", "9876543210"]


def test_a_bad_seed_is_refused_and_not_recorded(tmp_path):
    record = tmp_path / "seeds.txt"
    with pytest.raises(ValueError, match="too easy to guess"):
        choose_seed(2027, record)
    assert not record.exists()
    record.write_text("1234567890 spring")
    with pytest.raises(ValueError, match="ends with 'spring'"):
        choose_seed(None, record)


@pytest.mark.site
def test_the_index_leads_to_every_page_and_every_assignment():
    index = (KIT / "index.html").read_text("utf-8")
    parts = ["exams/*/*.html", "projects/*.html", "schedules/*.html", "assignments/a*/*.zip"]
    wanted = [path for pattern in parts for path in KIT.glob(pattern)]
    assert len(wanted) == 6 + 4 + 3 + 12
    assert [path for path in wanted if f'"{path.relative_to(KIT).as_posix()}"' not in index] == []
    assert broken_links(KIT / "index.html") == []


@pytest.mark.site
def test_no_file_of_the_kit_holds_the_seed():
    seed = (KIT.parent / "tested-seeds.txt").read_bytes().split()[-1]
    assert [path for path in KIT.rglob("*.*") if seed in path.read_bytes()] == []
