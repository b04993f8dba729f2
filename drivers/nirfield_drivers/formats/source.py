"""What a reader is given, and how it says that a file is wrong."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import limits
from nirfield_drivers.formats.options import ReadOptions

#: Called with the work done and the total. It may raise to stop the work.
Progress = Callable[[int, int], None]

EXPORT_INSTEAD = "Export it as CSV or JCAMP-DX."


class NoSpectra(FormatError):
    """A table without spectra. It may be a sample list or lab values, which `read_sheet` takes."""


class UnreadFormat(FormatError):
    """A file that may be sound, in a format that no reader takes."""


def ignore_progress(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions
    progress: Progress = ignore_progress
    #: The samples known so far, if the caller takes lab values as well as spectra.
    samples: Container[str] | None = None
    #: Readers add the name of each option that they obey, so that one without effect can be refused.
    used: set[str] = field(default_factory=set)

    def check_size(self) -> None:
        size = self.path.stat().st_size
        if not size:
            raise FormatError("It is empty. Export it again.")
        limits.check(size, limits.MAX_FILE_BYTES, "bytes")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{path}: {error}") from error.__cause__


def damaged(kind: str, reason: str) -> FormatError:
    return FormatError(f"It is cut short, damaged or no {kind} file: {reason}. Export or copy it again.")


def not_of_kind(kind: str, data: bytes) -> FormatError:
    """For a file without the signature that its name promises. An interrupted copy is tiny, or all zeros."""
    if len(data) < 16 or not data[:512].strip(b"\0"):
        return damaged(kind, "it lacks that header")
    return UnreadFormat(f"It is no {kind} file, but in a format that is not read. {EXPORT_INSTEAD}")


@contextmanager
def library_reading(kind: str) -> Iterator[None]:
    """Other people's parsers raise errors of every type on a damaged file."""
    try:
        yield
    except FormatError:
        raise
    except Exception as error:
        raise damaged(kind, str(error)[:200].rstrip(".") or type(error).__name__) from error


def listing(items: Sequence[object], most: int = 8) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(" ".join(str(item).split())[:60] for item in items[:most]) + rest
