"""The process around the command line."""

import gc
import io
import sys

from nirfield.ending import end_by_exception


def run() -> None:
    gc.set_threshold(50_000)  # At the default, a fifth of the time to import SciPy goes to collections.
    end_by_exception()
    try:
        from nirfield.cli import main
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    main(prog_name="nirfield")


if __name__ == "__main__":
    run()
