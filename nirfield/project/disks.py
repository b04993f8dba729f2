"""Whether a project's place is fit for SQLite to write in."""

import errno
import os
import re
import secrets
from pathlib import Path

_NETWORK_FILE_SYSTEMS = {"afpfs", "cifs", "davfs", "fuse.sshfs", "nfs", "nfs4", "smb3", "smbfs", "webdav"}


def is_on_share(file: Path) -> bool:
    """`file` is resolved, which on Windows turns a mapped drive into its network path."""
    if file.drive:
        return file.drive.removeprefix("\\\\?\\").startswith(("\\\\", "UNC"))
    import psutil

    mounts = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    return next((mounts[place] for place in file.parents if place in mounts), "") in _NETWORK_FILE_SYSTEMS


def is_writable(file: Path) -> bool:
    """By trying the folder, since on Windows `os.access` calls every folder writable."""
    trial = file.with_name(f".{secrets.token_hex(8)}.trial")
    try:
        trial.touch(exist_ok=False)
    except OSError as error:
        # A full disk is no reason to read a project as if nobody else could be writing it.
        return error.errno == errno.ENOSPC
    trial.unlink()
    return all(os.access(each, os.W_OK) for each in (file.parent, file) if each.exists())


def sqlite_uri(file: Path) -> str:
    """SQLite takes no host in a URI, so a Windows share's goes into the path."""
    return re.sub("^file://(?!/)", "file:////", file.as_uri())
