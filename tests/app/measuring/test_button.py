import json
import os
import select
import signal
import subprocess
import sys

import pytest

from nirfield.measuring import Study, run_unattended

PRESSED_BY_SIGNAL = """
import signal
from nirfield.cli import main
from nirfield.measuring import Bench
made = Bench.__init__
def make(bench, project, connection, **options):
    made(bench, project, connection, **options)
    signal.signal(signal.SIGUSR1, lambda *_: connection.press_button())
Bench.__init__ = make
main(["scan", "m1", "--device", "sim:nir-m-r2", "--trigger", "button"])
"""


@pytest.fixture(params=["transport=usb", "transport=uart&maker=ti", "transport=ble"])
def bench(open_bench, request):
    bench = open_bench(f"sim:nir-m-r2?{request.param}")
    bench.use_trigger("button")
    bench.warm_up.wait()
    return bench


def press(run):
    """The prompt that follows a press and the scans that need none."""
    assert not run.pressed()
    run.bench.connection.press_button()
    assert run.pressed()
    run.step()
    while (prompt := run.next()).automatic:
        run.step()
    return prompt.kind, prompt.bells


def test_one_press_takes_a_triplicate_and_the_bell_tells_done_from_failed(bench, project):
    run = Study(bench, "m1")
    assert (run.next().by_button, run.prompt.bells) == (True, 0)
    assert press(run) == ("load", 1)
    bench.connection.simulation.faults.force("flat-battery")
    assert press(run) == ("retake", 3)
    assert press(run) == ("done", 1)
    assert [scan.replicate for scan in project.scans.of_sample("m1")] == [1, 2, 3]


def test_a_press_for_a_sample_is_not_taken_for_the_reference_that_came_due(bench, project):
    run_unattended(Study(bench, "m1"))
    run = Study(bench, "m2")
    assert run.next().kind == "load"
    bench.connection.clock.sleep(3600)
    assert press(run) == ("reference", 3)
    assert (run.pressed(), project.scans.count()) == (False, 3)


def test_a_connection_lost_under_a_prompt_is_rung_for(bench):
    run = Study(bench, "m1")
    run.next()
    bench.connection.simulation.faults.force("unplug")
    assert run.pressed()
    run.step()
    assert (run.next().kind, run.prompt.bells) == ("reconnect", 3)


def test_the_attendant_presses_under_yes(nirfield):
    device = "sim:nir-m-r2?transport=ble&faults=all&seed=2"
    done = nirfield("scan", "m1", "--device", device, "--trigger", "button", "--yes", "--json")
    assert json.loads(done.stdout)[0]["status"] == "ok"
    assert "Load m1. [the button: scan]" in done.stderr
    assert done.stderr.endswith("\a")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_either_the_button_or_enter_answers(tmp_path):
    def wait_for(text):
        shown = b""
        while text not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 4096)

    terminal, its_end = os.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], its_end)
    with subprocess.Popen([sys.executable, "-c", PRESSED_BY_SIGNAL], cwd=tmp_path, **streams) as process:
        try:
            wait_for(b"the button or Enter: take the reference")
            os.write(terminal, b"\n")
            wait_for(b"\aLoad m1.")
            process.send_signal(signal.SIGUSR1)
            wait_for(b"3 of 3 scans")
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_end)
