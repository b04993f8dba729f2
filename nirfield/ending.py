"""Ending by an exception, not on the spot, puts an instrument's lamp back and removes half-written files."""

import _thread
import signal
import sys
import time

#: A closed terminal, a shutdown, or Ctrl+Break. Each system has only some of them.
ENDING_SIGNALS = tuple(each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
#: Windows' events from this one on are a closed window, a log-off and a shutdown.
_CTRL_CLOSE_EVENT = 2
#: How long Windows lets a handler of those run.
_GRACE_S = 5.0
_console_handlers: list[object] = []


def end_by_exception() -> None:
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    if sys.platform == "win32":
        import ctypes

        # Kept, because Windows holds only its address.
        _console_handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)(on_console_event))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_console_handlers[-1], True)


def on_console_event(event: int) -> bool:
    """Windows calls this in a thread, and kills the process when it returns. So it waits for the main one."""
    if event < _CTRL_CLOSE_EVENT:
        return False
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(_GRACE_S)
    return True
