"""The program as a whole: how it starts, and how it ends."""

import os
import select
import signal
import subprocess
import sys

import pytest

from nirfield.measuring import Bench

FIRST_FRAME = """
import sys
from nirfield.tui import app, run
started = app.NirfieldApp.run
async def quit_when_connected(pilot):
    while not pilot.app.state.readout:
        await pilot.pause(0.05)
    pilot.app.exit()
app.NirfieldApp.run = lambda self: started(self, headless=True, auto_pilot=quit_when_connected)
from pathlib import Path
run(Path("nirfield.db"), "sim:nir-m-r2", [Path(sys.argv[1])])
print(sorted({"scipy", "sklearn", "numba", "pandas", "matplotlib", "joblib"} & set(sys.modules)))
"""
LAMP_HELD_ON = "sim:nir-m-r2?lamp=on&gain=16"
#: Command 0x0225 with 1: the lamp follows the scan again.
LAMP_PUT_BACK = "0300250201"


def lamp_is_back(trace):
    lamp_commands = [line for line in trace.read_text().splitlines() if " > " in line and "03002502" in line]
    return len(lamp_commands) > 1 and LAMP_PUT_BACK in lamp_commands[-1]


def test_start_up_imports_nothing_heavy(tmp_path, made):
    command = [sys.executable, "-c", FIRST_FRAME, made / "milk.nirmodel"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60).strip() == "[]"


def test_without_a_terminal_there_is_a_message_and_no_project(nirfield, tmp_path):
    assert "needs a terminal" in nirfield(code=1).output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--project", "--device", "--model", "--trace", "--operator"])
def test_an_option_before_a_command_is_refused(nirfield, option):
    assert f"{option} before 'scan'" in nirfield(option, "x", "scan", "a", code=2).output


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("ending", ["ctrl+c", "SIGTERM", "SIGHUP"])
def test_the_lamp_is_put_back_however_the_program_ends(tmp_path, ending):
    terminal, its_end = os.openpty()
    command = [sys.executable, "-m", "nirfield", "--device", LAMP_HELD_ON, "--trace", "trace.txt"]
    process = subprocess.Popen(command, cwd=tmp_path, stdin=its_end, stdout=its_end, stderr=its_end)
    try:
        shown = b""
        while b"SIMULATED" not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 1 << 16)
        assert not lamp_is_back(tmp_path / "trace.txt")
        if ending == "ctrl+c":
            os.write(terminal, b"\x03")
        else:
            process.send_signal(signal.Signals[ending])
        for _ in range(600):
            if process.poll() is None and select.select([terminal], [], [], 0.1)[0]:
                os.read(terminal, 1 << 16)
        assert process.wait(10) == 0
        assert lamp_is_back(tmp_path / "trace.txt")
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(its_end)


async def test_a_bug_ends_the_program_with_the_lamp_put_back(ui, tmp_path, monkeypatch):
    async def meet_the_bug():
        async with ui(LAMP_HELD_ON, trace=tmp_path / "trace.txt") as user:
            monkeypatch.setattr(Bench, "poll", lambda _: 1 / 0)
            await user.until(lambda: user.app.return_code)

    with pytest.raises(ZeroDivisionError):
        await meet_the_bug()
    assert lamp_is_back(tmp_path / "trace.txt")
