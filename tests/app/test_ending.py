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
EARLY_CTRL_C = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, args: event == "import" and args[0] == "click" and signal.raise_signal(2))
from nirfield.__main__ import run
run()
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


def test_ctrl_c_while_the_program_loads_leaves_no_traceback():
    ended = subprocess.run([sys.executable, "-c", EARLY_CTRL_C], capture_output=True, text=True, timeout=60)
    assert (ended.stderr.strip(), ended.returncode) == ("Aborted!", 1)
