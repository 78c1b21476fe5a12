import pytest

from reportgen.documents import index


@pytest.fixture
def no_trends(monkeypatch):
    """For tests that add many runs to a history and never look at its plots, which are slow."""
    monkeypatch.setattr(index, "draw_trends", lambda *_: {})
