"""Fetching the labs' Python, with stand-ins for the programs that download it."""

import hashlib
import sys

import pytest

from tools import lab_runtime


def stand_in(name, command):
    return lab_runtime.Download(name, hashlib.sha256(b"pinned").hexdigest(), command)


def writing(name, text):
    return stand_in(name, (sys.executable, "-c", f"open({name!r}, 'w').write({text!r})"))


def test_without_node_it_says_so_and_takes_a_file_that_is_put_there(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(lab_runtime, "PYODIDE", stand_in("a.tgz", ("no-such-program",)))
    monkeypatch.setattr(lab_runtime, "NUMPY", writing("b.whl", "pinned"))
    lab_runtime.fetch(tmp_path)
    assert "a.tgz could not be fetched" in capsys.readouterr().out
    assert not lab_runtime.is_fetched(tmp_path)

    (tmp_path / "a.tgz").write_text("pinned")
    lab_runtime.fetch(tmp_path)
    assert capsys.readouterr().out == "" and lab_runtime.is_fetched(tmp_path)


def test_a_download_with_another_hash_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(lab_runtime, "PYODIDE", writing("a.tgz", "something else"))
    for step in (lab_runtime.fetch, lab_runtime.is_fetched):
        with pytest.raises(ValueError, match=r"a\.tgz does not have the pinned SHA-256"):
            step(tmp_path)
