"""The links of every built page."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from tests.browser.conftest import PAGES, SITE

pytestmark = pytest.mark.site


@cache
def parsed(path):
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    links = {anchor["href"] for anchor in soup.find_all("a", href=True)}
    return links, {element["id"] for element in soup.find_all(id=True)}


def broken_links(page):
    broken = []
    for link in map(urlsplit, parsed(page)[0]):
        if not link.scheme:
            target = Path(os.path.normpath(page.parent / unquote(link.path))) if link.path else page
            fragment = unquote(link.fragment)
            if not target.is_file() or (fragment and fragment not in parsed(target)[1]):
                broken.append(link.geturl())
    return broken


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    assert broken_links(SITE / name) == []


def test_the_source_listings_lead_back_to_the_reference():
    listings = list(SITE.glob("_modules/**/*.html"))
    assert len(listings) > 30
    assert [link for page in listings for link in broken_links(page)] == []
