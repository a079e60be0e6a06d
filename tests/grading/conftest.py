import pytest

from cilogic.api.marked import marked
from tests.grading.classroom import EXERCISE, write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"exercise.cil": EXERCISE})
    return tmp_path


@pytest.fixture
def marks():
    """Each question's mark, for the texts of a sheet and of the answers."""
    return lambda sheet, text: {mark.name: mark for mark in marked(text, sheet).report.marks}
