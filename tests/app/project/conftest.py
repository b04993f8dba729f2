from contextlib import ExitStack

import pytest

from nirfield import Project, connect
from nirfield.project import NewScan
from nirfield_drivers.spectrometer import ScanRequest


class Inspector:
    """Stores checks with answers of the test's choosing, on scans from the simulator."""

    def __init__(self, project, connection):
        self.project, self.device = project, connection.spectrometer
        self.reference = self.device.factory_reference()
        self.reference_id = project.references.add(self.reference)

    def check(self, sample, status="ok", *, claim="a", fat=None, **options):
        label = {"ok": claim, "mismatch": "b"}.get(status)
        answers = [{"target": "label", "status": status, "label": label, "nearest": "a", "claim": claim}]
        if fat:
            value = {"value": 3.5, "low": 3.4, "high": 3.6, "estimate": 3.5, "unit": "%"}
            answers.append({"target": "fat", "status": fat, **value, "specification": "at least 3 %"})
        answers = [{"sample": sample, "reason": f"Why {each['target']}.", **each} for each in answers]
        model = {"model_name": "m.nirmodel", "model_checksum": "hash"}
        return self.project.checks.add(answers, self.scans(sample), claim=claim, **model, **options)

    def scans(self, sample, purpose="check"):
        new = {"sample": sample, "purpose": purpose, "reference_id": self.reference_id}
        return [
            self.project.scans.add(
                NewScan(
                    spectrum=self.device.scan(ScanRequest(sample=sample, reference=self.reference)),
                    replicate=number,
                    **new,
                )
            )
            for number in (1, 2)
        ]


@pytest.fixture
def inspector_of(tmp_path):
    with ExitStack() as stack:
        connection = stack.enter_context(connect("sim:nir-m-r2", real_time=False))

        def opened(name, operator="op"):
            project = stack.enter_context(Project(tmp_path / name, create=True, operator=operator))
            return Inspector(project, connection)

        yield opened


@pytest.fixture
def inspector(inspector_of):
    return inspector_of("nirfield.db")


@pytest.fixture
def project(inspector):
    return inspector.project
