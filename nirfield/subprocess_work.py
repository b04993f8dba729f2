"""Work in a process of its own, where it holds up no key and can be stopped at any moment."""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar, cast

from nirfield.errors import USER_ERRORS, NirfieldError
from nirfield_models.progress import reporting, steady

T = TypeVar("T")

#: The work gives way to the screen and the instrument.
_NICENESS = 5


class SubprocessWork(Generic[T]):
    """`work` and what it returns must pickle. `stop` kills it, so it must leave no file half-written."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._order = pickle.dumps(work)
        # Not multiprocessing, which runs the main script again and fails on the streams that Textual puts in
        # place. With -P, no file in the current folder is taken for a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def outcome(self, report: Callable[[str, float], None]) -> T:
        """Waits for it. `report` hears what is being done, and how far the whole has come."""
        kind, content = "progress", cast(Any, None)
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process as process:
            assert process.stdin is not None
            assert process.stdout is not None
            process.stdin.write(self._order)
            process.stdin.flush()
            while kind == "progress":
                kind, content = pickle.load(process.stdout)
                if kind == "progress":
                    report(*content)
        if kind == "outcome":
            return cast(T, content)
        if kind == "error":
            raise content
        raise NirfieldError("The work ended before it was done. The computer may have run out of memory.")

    def stop(self) -> None:
        self._process.kill()


def _serve() -> None:
    # So that nothing which a library prints gets among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(kind: str, content: object) -> None:
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    if sys.platform != "win32":
        os.nice(_NICENESS)
    try:
        work = pickle.load(sys.stdin.buffer)
        with reporting(steady(lambda *progress: send("progress", progress))):
            send("outcome", work())
    except USER_ERRORS as error:
        send("error", error)
    except Exception:
        send("error", RuntimeError(traceback.format_exc()))


if __name__ == "__main__":
    # If the parent dies, the next report of progress meets a broken pipe, which ends this too.
    _serve()
