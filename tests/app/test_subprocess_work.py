import os
from functools import partial
from pathlib import Path

import pytest

from nirfield.errors import NirfieldError
from nirfield.modelling.recipe import parse_limits
from nirfield.subprocess_work import SubprocessWork


def outcome(function, *arguments):
    return SubprocessWork(partial(function, *arguments)).outcome(print)


def test_neither_printing_nor_a_file_named_as_a_module_disturbs_the_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pickle.py").write_text("raise SystemExit")
    assert outcome(os.write, 1, b"noise") == 5


@pytest.mark.parametrize(
    ("work", "error", "words"),
    [
        ((parse_limits, "x"), NirfieldError, "not a pair of limits"),
        ((divmod, 1, 0), RuntimeError, "ZeroDivisionError"),
        ((os._exit, 9), NirfieldError, "ended before it was done"),
    ],
)
def test_a_failure_reaches_the_caller(work, error, words):
    with pytest.raises(error, match=words):
        outcome(*work)
