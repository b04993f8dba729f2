"""The measuring workflow on a plain terminal: prompts on standard error, outcomes on standard output."""

import json
import select
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NoReturn

import click

from nirfield.cli.progress import progress_bar
from nirfield.cli.verdicts import finish_with_results
from nirfield.errors import NirfieldError
from nirfield.measuring import Answer, Bench, ControlRun, FieldCheck, Prompt, Run, Study, Unattended
from nirfield.measuring.prompts import BELL_GAP_S, BUTTON_POLL_S
from nirfield.project import StoredScan
from nirfield.text import printable
from nirfield.wording.verdicts import answer, headline
from nirfield_models.frozen.model import Model
from nirfield_models.words import some_of

_KEYS: dict[Answer, str] = {"go": "", "keep": "k", "skip": "s"}


class _OperatorLeft(NirfieldError):
    pass


class Guide:
    def __init__(self, bench: Bench, *, unattended: bool, skip_warm_up: bool) -> None:
        self._bench = bench
        self._unattended, self._skip_warm_up = unattended, skip_warm_up
        self._mark = " [simulated]" if bench.instrument.simulated else ""

    def measure(self, study: Study, as_json: bool) -> NoReturn:
        samples: dict[str, list[dict[str, Any]]] = {}
        for _, scan in self._follow([study]):
            if scan:
                samples.setdefault(scan.sample, []).append(
                    {"id": scan.id, "mode": scan.mode, "replicate": scan.replicate}
                )
        outcomes = [
            {
                "sample": sample,
                "status": "bad_scan" if sample in study.skipped else "ok",
                "reason": study.skipped.get(sample, ""),
                "scans": samples.get(sample, []),
                "simulated": self._bench.instrument.simulated,
            }
            for sample in {**samples, **study.skipped}
        ]
        if as_json:
            click.echo(json.dumps(outcomes, indent=1))
        else:
            for sample, reason in study.skipped.items():
                click.echo(printable(f"{sample} was skipped{': ' + reason if reason else '.'}"))
            done, wanted = study.progress
            click.echo(printable(f"{done} of {wanted} scans are in {self._bench.project.path}.{self._mark}"))
        raise click.exceptions.Exit(4 if study.skipped else 0)

    def check_samples(self, checks: Sequence[FieldCheck], model: Model, as_json: bool) -> NoReturn:
        by_sample: dict[str, FieldCheck] = {}
        try:
            for check in self._with_further_portions(checks):
                by_sample[check.sample] = check
                if check.alarm:
                    _say(f"Alarm: {check.alarm}")
                if check.result and (len(checks) > 1 or (check.awaits_portion and not self._unattended)):
                    _say(f"{check.sample}: {headline(check.result)} {answer(check.result)}")
                    if check.awaits_portion:
                        _say(check.result.reason)
        except _OperatorLeft as left:
            if len(by_sample) < len(checks):
                raise
            _say(str(left))
        judged = list(by_sample.values())
        if waiting := [check.sample for check in judged if check.awaits_portion]:
            _say(f"For the further portion of {some_of(waiting)}, run this command again today.")
        finish_with_results([result for check in judged for result in check.results], model, as_json)

    def check_instrument(self, control: ControlRun, as_json: bool) -> NoReturn:
        for _ in self._follow([control]):
            pass
        if (check := control.check) is None:
            raise NirfieldError(f"The instrument check was given up: {control.skipped[control.sample]}")
        if as_json:
            click.echo(json.dumps({**asdict(check), "time": check.time.isoformat(), "passed": check.passed}))
        else:
            click.echo(check.summary + self._mark)
        raise click.exceptions.Exit(0 if check.passed else 3)

    def _with_further_portions(self, checks: Sequence[FieldCheck]) -> Iterator[FieldCheck]:
        """Yields each check when it is done. Only an operator can load a further portion, or skip it."""
        runs = list(checks)
        for run, scan in self._follow(runs):
            if scan is None and isinstance(run, FieldCheck) and (run.stored or run in checks):
                yield run
                if run.awaits_portion and not self._unattended:
                    runs.insert(runs.index(run) + 1, run.again(self._bench))

    def _follow(self, runs: Sequence[Run]) -> Iterator[tuple[Run, StoredScan | None]]:
        """Yields each scan as it is stored, and None when a run is done. `runs` may grow meanwhile."""
        bench = self._bench
        for problem in bench.poll().problems:
            _say(f"Warning: {problem}")
        if bench.override:
            _say("Warning: the instrument failed its last check. The override is stored with each verdict.")
        nobody = Unattended(runs) if self._unattended else None
        for run in runs:
            while (prompt := self._next(run)).kind != "done":
                if prompt.kind == "warm-up":
                    self._warm_up(run, prompt)
                    continue
                chosen = self._answer(run, prompt, nobody)
                if chosen and (scan := run.step(chosen)):
                    done, wanted = run.progress
                    _say(f"[{done}/{wanted}] Saved {_name(scan)}{', rejected' if scan.exclusion else ''}.")
                    yield run, scan
            yield run, None

    def _next(self, run: Run) -> Prompt:
        prompt = run.next()
        for ring in range(prompt.bells):
            self._bench.connection.clock.sleep(BELL_GAP_S * bool(ring))
            click.echo("\a", nl=False, err=True)
        return prompt

    def _answer(self, run: Run, prompt: Prompt, nobody: Unattended | None) -> Answer | None:
        chosen: Answer | None = "go"
        if nobody is None and not prompt.automatic:
            chosen = _ask(prompt, run.pressed)
        elif nobody and prompt.by_button:
            _say(f"{prompt.text} [the button: {prompt.choices['go']}]")
            chosen = nobody.answer(run, prompt)
        elif nobody:
            chosen = nobody.answer(run, prompt)
            if not prompt.automatic:
                _say(prompt.text)
        scanning = chosen == "go" and prompt.kind in ("load", "scan", "retake")
        if scanning and self._bench.trigger == "software" and not self._bench.connection.loads_itself:
            _say("Start the scan in the instrument's software.")
        return chosen

    def _warm_up(self, run: Run, prompt: Prompt) -> None:
        whole_s = prompt.remaining_s
        at_keyboard = not self._unattended and self._bench.trigger != "button"
        if self._skip_warm_up or (at_keyboard and _ask(prompt, run.pressed) == "skip"):
            run.step("skip")
            return
        with progress_bar() as report:
            while (prompt := run.next()).kind == "warm-up":
                report(prompt.text, 1 - prompt.remaining_s / whole_s)
                run.step()


def _ask(prompt: Prompt, pressed: Callable[[], bool]) -> Answer:
    keys = {_KEYS[choice]: choice for choice in prompt.choices}
    enter = "the button or Enter" if prompt.by_button else "Enter"
    legend = ", ".join(f"{key or enter}: {prompt.choices[choice]}" for key, choice in keys.items())
    while True:
        _say(f"{prompt.text} [{legend}, q: quit]")
        while sys.stdin.isatty() and not _typed():
            if pressed():
                return "go"
        line = sys.stdin.readline()
        if not line:
            raise _OperatorLeft(
                "Nobody is there to answer. The scans so far are saved. In a script, pass --yes."
            )
        key = line.strip().lower()
        if key == "q":
            raise _OperatorLeft("Stopped. The scans so far are saved.")
        if key in keys:
            return keys[key]


def _typed() -> bool:
    """Waits a moment for the keyboard. A read that blocked would miss the button, and on Windows signals."""
    if sys.platform == "win32":
        import msvcrt

        time.sleep(BUTTON_POLL_S)
        return msvcrt.kbhit()
    return bool(select.select([sys.stdin], [], [], BUTTON_POLL_S)[0])


def _name(scan: StoredScan) -> str:
    return " ".join(filter(None, [scan.sample, scan.mode, f"scan {scan.replicate}"]))


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
