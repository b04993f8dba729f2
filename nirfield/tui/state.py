from dataclasses import dataclass
from typing import Self

from nirfield.measuring import Prompt, Run, Session
from nirfield.project import StoredScan
from nirfield.tui.readout import Readout


@dataclass(frozen=True, kw_only=True)
class State:
    """A snapshot, so that no screen reads what the station is changing."""

    readout: Readout | None = None
    #: The address that is being opened.
    opening: str = ""
    #: While none is open, the instruments that were found but cannot be used.
    unusable: tuple[str, ...] = ()
    #: The latest run, which stays here when it is done.
    run: Run | None = None
    prompt: Prompt | None = None
    #: The prompt has been answered, and the instrument is at work.
    busy: bool = False
    scans: tuple[StoredScan, ...] = ()
    progress: tuple[int, int] = (0, 0)
    sample: str = ""
    mode: str = ""

    @classmethod
    def of(cls, session: Session, busy: bool = False) -> Self:
        bench, run = session.bench, session.run
        if bench is None or run is None:
            return cls(readout=Readout.of(bench, "") if bench else None, unusable=session.unusable)
        return cls(
            readout=Readout.of(bench, run.mode),
            run=run,
            prompt=session.prompt,
            busy=busy,
            scans=run.scans,
            progress=run.progress,
            sample=run.sample,
            mode=run.mode,
        )

    @property
    def measuring(self) -> bool:
        return self.prompt is not None and self.prompt.kind != "done"
