"""Answering prompts with nobody at the bench, wherever that cannot make a wrong result."""

from collections.abc import Sequence

from nirfield.errors import FailedInstrumentCheck, NeedsOperator, NeedsReference, NirfieldError
from nirfield.measuring.cuvettes import inside
from nirfield.measuring.prompts import BUTTON_POLL_S, Answer, Prompt
from nirfield.measuring.run import Run
from nirfield_models.progress import track

MOST_RETAKES = 3
MOST_RECONNECTS = 10
_RECONNECT_PAUSE_S = 1.0


class Unattended:
    """Unless the instrument loads itself, one sample is taken to be in place already.

    Where scans are started by the button or in the maker's software, whoever starts them changes the sample.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self._bench = bench = runs[0].bench
        self._reconnects = 0
        self._progress = (0, 0)
        if bench.connection.loads_itself or bench.trigger != "host":
            return
        modes = [mode for run in runs for mode in run.modes_left]
        if len(modes) > 1:
            raise NeedsOperator("Somebody has to change the sample or the cuvette between scans.")
        if any(run.repack and run.modes_left for run in runs):
            raise NeedsOperator("Somebody has to repack the sample between scans.")
        for mode in modes:
            if (why := bench.references.why_due(mode, bench.poll().temperature_c)) is not None:
                raise _needs_reference(why, mode)

    def answer(self, run: Run, prompt: Prompt) -> Answer | None:
        """None means that the prompt is to be made anew."""
        if run.progress != self._progress:
            self._progress, self._reconnects = run.progress, 0
        by_button = self._bench.trigger == "button" and prompt.leads_to_scan
        match prompt.kind:
            case "failed check":
                raise FailedInstrumentCheck(prompt.text)
            case "name":
                raise NeedsOperator(f"{prompt.text} Somebody has to settle this.")
            case "reference" if not (self._bench.connection.loads_itself or by_button):
                raise _needs_reference("The reference has expired.", run.mode)
            case "reference" if run.failures > MOST_RETAKES:
                raise NirfieldError(prompt.text)
            case "retake" if run.failures > MOST_RETAKES:
                return "skip"
            case "reconnect":
                self._reconnects += 1
                if self._reconnects > MOST_RECONNECTS:
                    raise NirfieldError(f"{prompt.text} The scans so far are saved.")
                self._bench.connection.clock.sleep(_RECONNECT_PAUSE_S)
        return self._await_button(run, prompt) if by_button else "go"

    def _await_button(self, run: Run, prompt: Prompt) -> Answer | None:
        if not prompt.by_button:
            if run.failures > MOST_RETAKES:
                raise NirfieldError(prompt.text)
            return None
        self._bench.connection.press_button()
        while not run.pressed():
            self._bench.connection.clock.sleep(BUTTON_POLL_S)
        return "go"


def run_unattended(run: Run) -> None:
    operator, (_, wanted) = Unattended([run]), run.progress
    for scans in track(range(1, wanted + 1), wanted, "Measuring"):
        # The last round lasts until the run is done, whatever is retaken or skipped.
        while (run.progress[0] < scans or scans == wanted) and (prompt := run.next()).kind != "done":
            if answer := operator.answer(run, prompt):
                run.step(answer)


def _needs_reference(why: str, mode: str) -> NeedsReference:
    return NeedsReference(
        f"{why} Somebody has to present one{inside(mode)}, or the sample would be taken for it.".lstrip()
    )
