"""The terminal UI as a user meets it: a real process on a pseudo-terminal, timed from key to text.

The peer is the least that Textual can do: an app with one input field.
"""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import nirfield
from benchmarks.common import print_table
from nirfield.demo import build_demo
from nirfield_drivers.table import SpectraTable
from nirfield_models.frozen.model import Model
from nirfield_simulators.studies import simulated_study

PEER = """
from textual.app import App
from textual.widgets import Input
class Least(App):
    def compose(self):
        yield Input(placeholder="Sample")
Least().run()
"""
#: nirfield, noting when each scan has arrived from the instrument.
NOTING_SCANS = """
import pathlib, time
from nirfield.cli import main
from nirfield.project.scans import Scans
add = Scans.add
def noted(*arguments, **options):
    pathlib.Path("scanned").write_text(str(time.perf_counter()))
    return add(*arguments, **options)
Scans.add = noted
main()
"""
F2, F3, F4, F5, F6, F7 = "\x1bOQ", "\x1bOR", "\x1bOS", "\x1b[15~", "\x1b[17~", "\x1b[18~"
RIGHT, DOWN, CTRL_S = "\x1b[C", "\x1b[B", "\x13"
STYLES = re.compile(rb"\x1b\[[\d;]*m")


class Terminal:
    def __init__(self, folder: Path, *arguments: str) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, *arguments], stdin=slave, stdout=slave, stderr=slave, cwd=folder
        )
        os.close(slave)

    def ms_until(self, text: str, keys: str = "") -> float:
        """From `keys`, or from the start of the process."""
        start, seen = time.perf_counter() if keys else self.started, b""
        os.write(self.master, keys.encode())
        while text.encode() not in STYLES.sub(b"", seen):
            if time.perf_counter() > start + 60:
                raise TimeoutError(f"{text!r} never appeared")
            if select.select([self.master], [], [], 1)[0]:
                seen = seen[-500:] + os.read(self.master, 1 << 16)
        return 1000 * (time.perf_counter() - start)

    def settle(self, seconds: float = 0.1) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.master], [], [], left)[0]:
                os.read(self.master, 1 << 16)

    def timed(self, steps: list[tuple[str, str]], pause_s: float = 0.1) -> list[float]:
        times = []
        for keys, text in steps:
            self.settle(pause_s)
            times.append(self.ms_until(text, keys))
        return times

    def typing(self, pause_s: float = 0.1) -> list[float]:
        word = "qzjxkvqzjxkvqzjxkvqzjxkv"
        steps = [(word[n], "#" + word[: n + 1]) if n else ("#q", "#q") for n in range(len(word))]
        return self.timed(steps, pause_s)

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@contextmanager
def terminal(folder: Path, *arguments: str) -> Iterator[Terminal]:
    opened = Terminal(folder, *arguments)
    try:
        yield opened
    finally:
        opened.process.kill()
        opened.process.wait()
        os.close(opened.master)


def ui(project: str) -> list[str]:
    return ["-m", "nirfield", "--project", project, "--device", "sim:nir-m-r2", "--model", "milk.nirmodel"]


def prepare(folder: Path) -> None:
    milk = simulated_study("milk", 200)
    nirfield.train(milk, "label", method="finlda-knn").model.save(folder / "milk.nirmodel")
    with nirfield.Project(folder / "milk.db", create=True) as project:
        project.import_data(milk)
    for scans in (1_000, 100_000):
        rows = np.arange(scans)
        columns = {"sample": [f"s-{n:06}" for n in rows // 3], "label": [f"c{n}" for n in rows // 3 % 5]}
        values = milk[0].values[rows % len(milk[0])] + 1e-7 * rows[:, None]
        with nirfield.Project(folder / f"{scans}.db", create=True) as project:
            project.import_data([SpectraTable(axis=milk[0].axis, values=values, columns=columns)])


def first_frame_ms(folder: Path, *arguments: str) -> float:
    times = []
    for _ in range(5):
        with terminal(folder, *arguments) as shown:
            times.append(shown.ms_until("Sample"))
    return statistics.median(times)


def first_frames(folder: Path) -> Iterator[list[str]]:
    peer = first_frame_ms(folder, "-c", PEER)
    yield ["Textual with one field", f"{peer:.0f}", "1.00"]
    for case, arguments in {
        "An empty project": ["-m", "nirfield"],
        "1,000 scans, a model and a simulator": ui("1000.db"),
        "100,000 scans, a model and a simulator": ui("100000.db"),
    }.items():
        ours = first_frame_ms(folder, *arguments)
        yield [case, f"{ours:.0f}", f"{ours / peer:.2f}"]


def keys(folder: Path) -> Iterator[tuple[str, list[float], float]]:
    with terminal(folder, "-c", PEER) as shown:
        shown.ms_until("Sample")
        yield "Typing in Textual with one field", shown.typing(), shown.peak_mb()
    with terminal(folder, *ui("milk.db")) as shown:
        shown.ms_until("SIM0001")
        claims = [
            (DOWN, f"{name}  ↑") for name in ("alderlea", "brookvale", "cloverby", "dunmoor", "elmcroft")
        ]
        yield (
            "Changing the claim, with its band",
            shown.timed([*claims, (DOWN, "identify")] * 3),
            shown.peak_mb(),
        )
        shown.timed([("a\r", "Warming up"), (CTRL_S, "Present"), ("\r", "Load a"), ("\r", "scanning")])
        yield "Typing during a scan", shown.typing(), shown.peak_mb()
        shown.timed([(F5, "tries many"), ("\t\t" + RIGHT, "thorough"), ("\r" + "\t" * 5, "Loading")])
        yield "Typing during a training", shown.typing(pause_s=0.4), shown.peak_mb()
    with terminal(folder, *ui("milk.db")) as shown:
        shown.ms_until("SIM0001")
        screens = [
            (F3, "Cuvettes"),
            (F4, "Search"),
            (F5, "Target"),
            (F6, "Max noise"),
            (F7, "Operator"),
            (F2, "Claim"),
        ]
        shown.settle(1)
        yield "Opening each screen for the first time", shown.timed(screens)[:-1], shown.peak_mb()
        yield "Going back to each screen", shown.timed(screens * 3), shown.peak_mb()
    for scans in (1_000, 100_000):
        with terminal(folder, *ui(f"{scans}.db")) as shown:
            shown.ms_until("SIM0001")
            total = f"1 of {-(-scans // 3):,}"
            yield f"Opening the samples of {scans:,} scans", shown.timed([(F4, total)]), shown.peak_mb()
            shown.timed([("s-0001", "1 of 100")])
            searches = [
                step for digit in "0123456789" for step in ((digit, "1 of 10 "), ("\x7f", "1 of 100"))
            ]
            yield f"Searching {scans:,} scans, to the list", shown.timed(searches), shown.peak_mb()


def verdicts(folder: Path) -> tuple[str, list[float], float]:
    """Of a brand and six lab values by `auto`, with the last scan and the check stored."""
    study = build_demo(folder, first_only=True).project
    brand, *values = nirfield.train(study, ["label", "fat", "protein"]).model.heads
    heads = (brand, *(replace(head, target=f"{head.target} {n}") for head in values for n in range(3)))
    Model(heads).save(folder / "seven.nirmodel")
    times = []
    options = ("--device", "sim:nir-m-r2", "--model", "seven.nirmodel")
    with terminal(folder, "-c", NOTING_SCANS, *options) as shown:
        shown.ms_until("SIM0001")
        shown.timed([("dunmoor-900\r", "Warming up"), (CTRL_S, "Present"), ("\r", "Load")])
        for number in range(901, 910):
            shown.timed([("\r", "protein 2 ")])
            times.append(1000 * (time.perf_counter() - float((folder / "scanned").read_text())))
            shown.timed([(f"dunmoor-{number}\r", "Load")])
        return "From the last scan to a verdict of seven heads", times, shown.peak_mb()


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)
        print_table("The first frame", ["Case", "ms", "Of the peer"], first_frames(folder))
        (folder / "demo").mkdir()
        cases = [*keys(folder), verdicts(folder / "demo")]
    peer = statistics.median(cases[0][1])
    rows = (
        [
            case,
            f"{(median := statistics.median(ms)):.0f}",
            f"{max(ms):.0f}",
            f"{median / peer:.1f}",
            f"{mb:.0f}",
        ]
        for case, ms, mb in cases
    )
    print_table("From a key to its answer", ["Case", "Median ms", "Worst ms", "Of the peer", "Peak MB"], rows)


if __name__ == "__main__":
    main()
