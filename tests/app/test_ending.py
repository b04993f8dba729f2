import subprocess
import sys

import pytest

CLOSED_WINDOW = """
import threading, time
from nirfield import ending
ending.end_by_exception()
assert not ending.on_console_event(0) and not ending.on_console_event(1)
try:
    threading.Thread(target=lambda: (ending.on_console_event(2), print("killed")), daemon=True).start()
    while True:
        time.sleep(0.02)
finally:
    print("lamp back")
"""
BREAK = """
import signal
from nirfield import ending
ending.end_by_exception()
try:
    signal.raise_signal(getattr(signal, "SIGBREAK", signal.SIGTERM))
finally:
    print("lamp back")
"""


@pytest.mark.parametrize("script", [CLOSED_WINDOW, BREAK], ids=["closed window", "break"])
def test_the_program_cleans_up_before_it_is_ended(script):
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (ended.stdout, ended.returncode > 128) == ("lamp back\n", True)
