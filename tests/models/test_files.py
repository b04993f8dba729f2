import os
from pathlib import Path

import pytest

from nirfield_models.files import atomic_write, check_writable


@pytest.fixture(params=["hard links", "no hard links"])
def path(request, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", refuse)
    return tmp_path / f"{'long' * 60}.csv"


def test_only_the_whole_file_is_left(path):
    with atomic_write(path) as file:
        file.write(b"ours")
        assert not path.exists()
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"ours")


def test_a_file_that_appears_meanwhile_is_kept(path):
    with pytest.raises(FileExistsError, match="Choose another name"), atomic_write(path):
        path.write_bytes(b"theirs")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"theirs")


def test_a_folder_that_takes_no_files_is_found_beforehand(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(OSError, match=r"a\.csv cannot be written: Read-only"):
        check_writable(tmp_path / "a.csv", overwrite=True)


def test_only_an_ordinary_file_is_replaced(tmp_path):
    with pytest.raises(FileExistsError, match="no ordinary file"):
        check_writable(tmp_path, overwrite=True)


def test_a_file_that_excel_holds_open_is_refused_before_the_work(tmp_path, monkeypatch):
    def sharing_violation(path, mode):
        raise PermissionError(13, "Permission denied", str(path))

    (held := tmp_path / "results.xlsx").touch()
    with monkeypatch.context() as windows:
        windows.setattr("sys.platform", "win32")
        check_writable(held, overwrite=True)
        windows.setattr(type(held), "open", sharing_violation)
        with pytest.raises(PermissionError, match="open in another program, such as Excel"):
            check_writable(held, overwrite=True)
