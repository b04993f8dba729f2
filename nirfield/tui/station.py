"""The one thread that talks to the instrument. It takes orders, and publishes the state after each."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from nirfield.errors import USER_ERRORS
from nirfield.measuring import Answer, Bench, Prompt, Run, Session
from nirfield.measuring.prompts import BUTTON_POLL_S
from nirfield.project import Project
from nirfield.tui.state import State

#: Between status polls, tries at reconnecting, and looks for an instrument.
IDLE_S = 1.0


class Station:
    """Its public methods return at once, except `close`. A poll is one more order, so none cuts into a scan.

    With `simulated_scan_s`, simulators keep their own time, and each of their scans is shown for so long.
    """

    def __init__(
        self, project: Project, trace: Path | None = None, *, simulated_scan_s: float | None = None
    ) -> None:
        self.project = project
        self.session = Session(project, trace, real_time=simulated_scan_s is None)
        self._scan_s = simulated_scan_s
        self._orders: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="instrument")
        self._closing, self._cancelled = threading.Event(), threading.Event()

    def start(self, on_state: Callable[[State], object], on_error: Callable[[Exception], object]) -> None:
        """Until `connect` is called, a single attached instrument is looked for and opened."""
        self._on_state, self._on_error = on_state, on_error
        self._orders.put(self._idle)
        self._thread.start()

    def connect(self, address: str) -> None:
        self._orders.put(lambda: self._open(address))

    def begin(self, make_run: Callable[[Bench], Run]) -> None:
        self._orders.put(lambda: self.session.begin(make_run))

    def answer(self, prompt: Prompt, answer: Answer) -> None:
        self._orders.put(lambda: self._answer(prompt, answer))

    def cancel(self) -> None:
        """End the run, even in the middle of a scan."""
        self._cancelled.set()
        self._orders.put(self._drop_run)

    def renew_reference(self, factory: bool) -> None:
        self._orders.put(lambda: self.session.idle_bench().renew_reference(factory=factory))

    def switch_trigger(self) -> None:
        self._orders.put(self.session.switch_trigger)

    def stop(self) -> None:
        self._closing.set()
        self.cancel()

    def close(self) -> None:
        """Wait until the instrument has been left safe."""
        self.stop()
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        try:
            while not self._closing.is_set():
                try:
                    self._next_order()()
                except Exception as error:
                    self._on_error(error)
                    if not isinstance(error, USER_ERRORS):
                        return
                self._on_state(State.of(self.session))
        finally:
            self.session.close()

    def _next_order(self) -> Callable[[], None]:
        prompt, run = self.session.prompt, self.session.run
        automatic, by_button = bool(prompt and prompt.automatic), bool(prompt and prompt.by_button)
        idle_at_s = time.monotonic() + IDLE_S
        while time.monotonic() < idle_at_s:
            with suppress(Empty):
                return self._orders.get(timeout=0 if automatic else BUTTON_POLL_S if by_button else IDLE_S)
            if prompt and run and (automatic or run.pressed()):
                return partial(self._answer, prompt, "go")
        return self._idle

    def _idle(self) -> None:
        if self.session.bench:
            self.session.watch()
        elif address := self.session.find():
            self._open(address)

    def _open(self, address: str) -> None:
        self._on_state(State(opening=address))
        self.session.open(address)

    def _answer(self, prompt: Prompt, answer: Answer) -> None:
        if not (self.session.stands(prompt) and answer in prompt.choices):
            return
        if prompt.kind not in ("warm-up", "reconnect", "failed check"):
            self._on_state(State.of(self.session, busy=True))
            if self._scan_s and answer == "go" and prompt.kind != "reference":
                self._cancelled.wait(self._scan_s)
        self.session.step(answer, self._cancelled.is_set)

    def _drop_run(self) -> None:
        self._cancelled.clear()
        self.session.stop()
