import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from benchmarks.kills import acknowledged, capture_command, killed_capture, listed_project, lost_scans
from nirfield.project import Project, ProjectError, is_project

DEVICE = "sim:nirquest?scenario=water"


def test_kills_lose_no_acknowledged_scan_and_repeat_none(tmp_path):
    path, rng = listed_project(tmp_path / "p.db", 60), random.Random(1)
    scans = []
    for _ in range(4):
        scans += killed_capture(path, DEVICE, rng)
        assert lost_scans(path, scans) == []
    assert len(scans) == len(set(scans)) > 0


def test_a_full_disk_is_one_clear_error_and_an_intact_file(tmp_path):
    resource = pytest.importorskip("resource")
    path = listed_project(tmp_path / "p.db", 60)
    full = subprocess.run(
        capture_command(path, DEVICE),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert "the disk is full" in full.stderr.splitlines()[-1]
    assert acknowledged(full.stderr)
    assert lost_scans(path, acknowledged(full.stderr)) == []


def test_a_second_process_reads_whole_scans_while_one_measures(tmp_path):
    path = listed_project(tmp_path / "p.db", 300)
    with subprocess.Popen(capture_command(path, DEVICE), stderr=subprocess.PIPE, text=True) as measuring:
        seen = 0
        while seen < 12:
            seen += len(acknowledged(measuring.stderr.readline() or pytest.fail("the capture ended")))
            with Project(path) as project:
                assert sum(map(len, project.tables())) >= seen
        assert measuring.poll() is None
        measuring.kill()


def test_a_copy_of_the_main_file_alone_is_whole_even_after_a_reader_held_it_up(inspector, project, tmp_path):
    def checks_in_a_copy(name):
        # By another process, since closing the file here would drop this one's locks on it.
        script = "import shutil, sys; shutil.copy(*sys.argv[1:])"
        subprocess.run([sys.executable, "-c", script, project.path, tmp_path / name], check=True)
        with Project(tmp_path / name) as copy:
            return len(copy.checks.all())

    inspector.check("first")
    assert checks_in_a_copy("one.db") == 1
    with project.database.reading() as sql:
        sql.execute("SELECT * FROM checks").fetchall()
        inspector.check("second")
    assert checks_in_a_copy("two.db") == 2


def test_a_newer_format_is_refused_by_name(tmp_path):
    path = listed_project(tmp_path / "p.db", 3)
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("PRAGMA user_version = 7")
    with pytest.raises(ProjectError, match="format 7, from a newer release"):
        Project(path)


@pytest.mark.parametrize("content", [b"sample,label\n", b"SQLite format 3\0" + bytes(200)])
def test_another_file_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "p.db"
    path.write_bytes(content)
    assert not is_project(path)
    with pytest.raises(ProjectError, match="not a nirfield project"):
        Project(path, create=True)
    assert path.read_bytes() == content


def test_a_truncated_project_is_called_damaged(tmp_path):
    path = listed_project(tmp_path / "p.db", 300)
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(ProjectError, match="damaged"), Project(path) as project:
        project.samples.listed()


def test_reading_makes_no_project(tmp_path):
    with pytest.raises(ProjectError, match="no project at"):
        Project(tmp_path / "p.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "change", ["DELETE FROM facts", "UPDATE facts SET value = ''", "UPDATE samples SET name = id"]
)
def test_the_file_itself_refuses_to_forget(tmp_path, change):
    path = listed_project(tmp_path / "p #1?.db", 3)
    with closing(sqlite3.connect(path)) as sql, pytest.raises(sqlite3.IntegrityError, match="only added to"):
        sql.execute(change)
