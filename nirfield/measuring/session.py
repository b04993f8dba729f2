"""One instrument and one run at a time, for a front that stays open while both come and go."""

from collections.abc import Callable
from pathlib import Path

from nirfield.errors import USER_ERRORS, NoInstrument, StillMeasuring
from nirfield.instruments import Connection, connect
from nirfield.measuring.bench import Bench
from nirfield.measuring.prompts import Answer, Prompt
from nirfield.measuring.run import Run
from nirfield.project import Project
from nirfield.text import error_message
from nirfield_drivers.addresses import find_attached


class Session:
    """Its methods talk to the instrument: call them from one thread."""

    def __init__(self, project: Project, trace: Path | None, *, real_time: bool) -> None:
        self.project = project
        self.bench: Bench | None = None
        #: The latest run, which stays here when it is done.
        self.run: Run | None = None
        self.prompt: Prompt | None = None
        #: While none is open, the instruments that were found but cannot be used.
        self.unusable: tuple[str, ...] = ()
        self._trace, self._real_time = trace, real_time
        self._connection: Connection | None = None
        self._openings = 0

    @property
    def measuring(self) -> bool:
        return self.prompt is not None and self.prompt.kind != "done"

    def find(self) -> str | None:
        """The address of the only usable instrument on USB, unless one was ever opened."""
        found = [] if self._openings else find_attached()
        self.unusable = tuple(each.description for each in found if each.problem)
        usable = [each.address for each in found if not each.problem]
        return usable[0] if len(usable) == 1 else None

    def open(self, address: str) -> None:
        self.close()
        self._openings += 1
        trace = self._trace
        if trace and self._openings > 1:
            trace = trace.with_stem(f"{trace.stem}-{self._openings}")
        self._connection = connect(address, real_time=self._real_time, trace=trace)
        self.bench = Bench(self.project, self._connection)
        if not self._real_time:
            self.bench.warm_up.wait()
        self.bench.poll()

    def close(self) -> None:
        self.stop()
        connection = self._connection
        self._connection = self.bench = self.run = self.prompt = None
        if connection:
            connection.close()

    def idle_bench(self) -> Bench:
        if self.bench is None:
            raise NoInstrument("There is no instrument.")
        if self.run and self.measuring:
            raise StillMeasuring(f"{self.run.sample} is still being measured.")
        return self.bench

    def begin(self, make_run: Callable[[Bench], Run]) -> None:
        bench = self.idle_bench()
        try:
            self.run = make_run(bench)
        except USER_ERRORS:
            bench.release_list()
            raise
        self.step(None)

    def stands(self, prompt: Prompt) -> bool:
        """Whether an answer to `prompt` still counts. A key pressed twice must not answer the next one."""
        return prompt is self.prompt or (
            self.prompt is not None and prompt.kind == self.prompt.kind == "warm-up"
        )

    def step(self, answer: Answer | None, cancelled: Callable[[], bool] = lambda: False) -> None:
        """Act on `answer`, if there is one, and find the next prompt."""
        assert self.run is not None
        try:
            if answer:
                self.run.step(answer, cancelled)
            self.prompt = self.run.next()
        except USER_ERRORS as error:
            # The run is where it was, but must not go on by itself into the same error.
            self.prompt = Prompt("retake", error_message(error), {"go": "try again"})
        if not self.measuring:
            self.run.bench.release_list()

    def switch_trigger(self) -> None:
        """Between the instrument's button and its usual trigger, even under a prompt."""
        bench = self.bench or self.idle_bench()
        bench.use_trigger(None if bench.trigger == "button" else "button")
        if self.measuring:
            self.step(None)

    def stop(self) -> None:
        if self.bench and self.measuring:
            self.bench.references.abandon()
            self.bench.release_list()
            self.run = self.prompt = None

    def watch(self) -> None:
        """Between steps: read the instrument's status, or try to get a lost one back."""
        assert self.bench is not None
        if self.bench.lost is None:
            self.bench.poll()
            if self.bench.lost is not None and self.measuring:
                self.step(None)
        elif self.prompt and self.prompt.kind == "reconnect":
            self.step("go")
        else:
            self.bench.reconnect()
