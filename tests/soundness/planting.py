"""Putting a fault into a function, to see that a test of soundness finds it."""

import inspect
from textwrap import dedent


def plant(monkeypatch, function, old, new):
    source, names = dedent(inspect.getsource(function)), dict(function.__globals__)
    assert source.count(old) == 1
    exec("from __future__ import annotations\n" + source.replace(old, new), names)  # noqa: S102
    planted = names[function.__name__]
    monkeypatch.setattr(function, "__code__", getattr(planted, "__func__", planted).__code__)
