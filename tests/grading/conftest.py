import pytest

from cilogic.api.marked import marked


@pytest.fixture
def marks():
    """Each question's mark, for the texts of a sheet and of the answers."""
    return lambda sheet, text: {mark.name: mark for mark in marked(text, sheet).report.marks}
