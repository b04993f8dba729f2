import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from nirfield.project import Project, ProjectError

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0" / "project.db"

DIE_AT_THE_END_OF_THE_UPGRADE = """
import os, sys
from nirfield.project import Project, migrations

def die(sql):
    sql.execute("PRAGMA cache_spill = 1")
    sql.execute("CREATE TABLE spilt AS SELECT zeroblob(5000000)")
    os._exit(9)

migrations._forbid_changes = die
Project(sys.argv[1])
"""


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(RELEASED, tmp_path / "old.db"))


def dump(path):
    with closing(sqlite3.connect(path)) as sql:
        return sql.execute("PRAGMA user_version").fetchone()[0], list(sql.iterdump())


def test_an_old_check_starts_unconfirmed_with_its_instruments_state(old):
    with Project(old) as project:
        project.samples.correct("Süd 3", "label", "alderlea")
        (check,) = project.checks.all()
        assert (check.confirmed, check.instrument_state.reference_kind) == ({}, "white")
        assert check.instrument_state.reference_time <= check.time
        assert "label" not in project.tables("checks")[0].columns
    assert dump(old)[0] == 2
    with closing(sqlite3.connect(old)) as sql, pytest.raises(sqlite3.IntegrityError, match="only added to"):
        sql.execute("DELETE FROM results")


def test_an_upgrade_that_is_killed_changes_nothing(old):
    before = dump(old)
    assert subprocess.run([sys.executable, "-c", DIE_AT_THE_END_OF_THE_UPGRADE, old]).returncode == 9
    assert dump(old) == before
    with Project(old) as project:
        assert len(project.checks.all()) == 1


@pytest.mark.parametrize("forbidden", ["nothing", "file", "folder"])
def test_an_old_project_is_read_without_a_change(old, monkeypatch, forbidden):
    denied = {"file": old, "folder": old.parent}.get(forbidden)
    monkeypatch.setattr(os, "access", lambda path, mode: path != denied)
    with Project(old, read_only=denied is None) as project:
        assert [check.sample for check in project.checks.all()] == ["Süd 3"]
        with pytest.raises(ProjectError, match="cannot be opened for writing"):
            project.checks.confirm({1: "alderlea"})
    assert (old.read_bytes(), list(old.parent.iterdir())) == (RELEASED.read_bytes(), [old])
