from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from nirfield.project import Project, ProjectError
from nirfield.project.disks import is_on_share, sqlite_uri


@pytest.mark.parametrize(
    ("path", "shared"), [(r"\\lab\nir\p.db", True), (r"\\?\UNC\lab\nir\p.db", True), (r"\\?\C:\p.db", False)]
)
def test_windows_names_a_share_in_the_path(path, shared):
    assert is_on_share(PureWindowsPath(path)) == shared


@pytest.mark.skipif(bool(Path.cwd().drive), reason="mount points")
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs"])
def test_a_project_on_a_mounted_share_is_read_but_never_written(tmp_path, monkeypatch, kind):
    (local := tmp_path / "local").mkdir()
    Project(tmp_path / "p.db", create=True).close()
    mounts = [SimpleNamespace(mountpoint=str(at), fstype=t) for at, t in ((tmp_path, kind), (local, "ext4"))]
    monkeypatch.setattr("psutil.disk_partitions", lambda **_: mounts)
    with pytest.raises(ProjectError, match="network share"):
        Project(tmp_path / "p.db")
    with Project(tmp_path / "p.db", read_only=True) as project:
        assert project.scans.count() == 0
        assert sorted(path.name for path in tmp_path.iterdir()) == ["local", "p.db"]
    Project(local / "p.db", create=True).close()


def test_a_folder_that_only_claims_to_be_writable_is_read(tmp_path, monkeypatch):
    def denied(*_, **__):
        raise PermissionError

    Project(tmp_path / "p.db", create=True).close()
    monkeypatch.setattr(Path, "touch", denied)
    with Project(tmp_path / "p.db") as project:
        assert project.scans.count() == 0
        assert [path.name for path in tmp_path.iterdir()] == ["p.db"]
        with pytest.raises(ProjectError, match="cannot be opened for writing"):
            project.import_data(sheets=[{"sample": ["a"]}])


def test_a_windows_share_gets_a_uri_without_a_host():
    share = SimpleNamespace(as_uri=lambda: "file://lab/nir/p.db")
    assert sqlite_uri(share) == "file:////lab/nir/p.db"
