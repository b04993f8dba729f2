"""Real spectra put through the measuring workflow unchanged, to count what its checks reject."""

from datetime import datetime
from pathlib import Path

import numpy as np

from nirfield.instruments import Connection
from nirfield.measuring import Bench, Study
from nirfield.project import Project
from nirfield_drivers.spectrometer import ScanRequest, Status, Traits
from nirfield_drivers.spectrum import Identity, Spectrum

#: Liquids are given a cuvette, so that they meet the path-length check too.
REAL_SETS = {
    "drinks/nirscan.csv": "10mm",
    "sucrose/nirscan.csv": "10mm",
    "powders/nirscan.csv": "",
    "mayonnaise/nir.csv": "",
    "plastics/avantes.csv": "",
    "plastics/led.csv": "",
    "diesel/nir.csv": "10mm",
    "soil/nir.csv": "",
    "corn/m5.csv": "",
    "emulsions/nir.csv": "",
}


class Recording:
    """A spectrometer that has measured already."""

    identity = Identity("Recording", "1")
    configuration = ""
    traits = Traits(
        reference_steps=(),
        takes_cuvettes=True,
        warm_up_s=0,
        reference_lifetime_s=0,
        reference_drift_c=0,
        absorbance_ceiling=2.5,
    )

    def __init__(self, axis: np.ndarray, triplicates: dict[str, np.ndarray]) -> None:
        self.axis, self.triplicates = axis, triplicates

    def status(self) -> Status:
        return Status()

    def scan(self, request: ScanRequest) -> Spectrum:
        return Spectrum(
            wavelengths_nm=self.axis,
            absorbance=self.triplicates[request.sample][request.replicate - 1],
            instrument=self.identity,
            configuration=self.configuration,
            reference_kind="instrument",
            taken_at=datetime.now().astimezone(),
        )


class Playback(Connection):
    def __init__(self, recording: Recording) -> None:
        self.spectrometer = recording


def rejections(
    name: str, axis: np.ndarray, scans: np.ndarray, columns: dict, project: Path
) -> tuple[int, int]:
    """How many triplicates had a scan rejected, and how many there were. A lone scan is given three times."""
    if name.startswith("plastics"):
        scans = -np.log10(np.where(scans > 0, scans, np.nan))
    triplicates, labels = {}, []
    for sample in dict.fromkeys(columns["sample"]):
        rows = np.flatnonzero(columns["sample"] == sample)
        for start in range(0, max(len(rows) - 2, 1), 3):
            triplicates[f"{sample}/{start}"] = scans[np.resize(rows[start : start + 3], 3)]
            labels.append(str(columns["label"][rows[0]]) if "label" in columns else "")
    connection = Playback(Recording(axis, triplicates))
    with Project(project, create=True) as store:
        store.import_data(sheets=[{"sample": list(triplicates), "label": labels}])
        study = Study(Bench(store, connection), modes=[REAL_SETS[name]])
        while (prompt := study.next()).kind != "done":
            study.step("skip" if prompt.kind == "retake" else "go")
    return len(study.skipped), len(triplicates)
