"""The terminal UI: a thin front on `nirfield.measuring`, `nirfield.project` and `nirfield.modelling`."""

import gc
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from nirfield.project import Project
from nirfield.tui.app import NirfieldApp
from nirfield.tui.model_files import ModelFile
from nirfield.tui.station import Station

if TYPE_CHECKING:
    from nirfield.demo import Demo

#: The demo's simulators keep their own time, so that they warm up at once. This lets each scan be seen.
DEMO_SCAN_S = 0.5
#: How long a busy thread, such as a training, may keep the screen's thread waiting. Python's own is 5 ms.
_SWITCH_S = 0.0005
#: New objects between garbage collections. A frame makes thousands, and a key waits for each collection.
_COLLECT_AFTER = 20_000


def run(
    project: Path,
    device: str | None = None,
    model: Sequence[Path] = (),
    trace: Path | None = None,
    demo: "Demo | None" = None,
    operator: str | None = None,
) -> None:
    """Show the UI until the user quits. However it ends, the instrument is closed before this returns."""
    sys.setswitchinterval(_SWITCH_S)
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    chosen = ModelFile.open(*model) if model else None
    with (
        Project(project, create=True, operator=operator) as store,
        closing(Station(store, trace, simulated_scan_s=DEMO_SCAN_S if demo else None)) as station,
    ):
        app = NirfieldApp(station, device, chosen, demo)
        app.run_until_signalled()
    if app.return_code:
        raise SystemExit(app.return_code)
