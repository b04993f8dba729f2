"""A scan goes into the project together with any flaw that was found in it."""

from dataclasses import dataclass

from nirfield.measuring.expectation import Expectation, measured, spectra_of
from nirfield.measuring.flaws import Flaw, odd_replicate, scan_flaws
from nirfield.measuring.triplicate import Triplicate
from nirfield.project import NewScan, Project, StoredScan
from nirfield.project.records import mask_above


@dataclass(frozen=True)
class Rejection:
    text: str
    flaw: Flaw | None = None
    scans: tuple[StoredScan, ...] = ()

    @property
    def keepable(self) -> bool:
        return self.flaw is not None and self.flaw.keepable


def record(
    project: Project, triplicate: Triplicate, new: NewScan, expected: Expectation | None
) -> tuple[StoredScan, Rejection | None]:
    """In one transaction, so that no crash leaves a triplicate that is complete but unchecked."""
    flaw, replicates = _inspect(triplicate, new, expected)
    reason = flaw.reason if flaw else ""
    stored = project.scans.add(
        new,
        rejection=reason if new.replicate in replicates else None,
        rejecting={triplicate.scans[other].id: reason for other in replicates if other != new.replicate},
    )
    triplicate.scans[new.replicate] = stored
    if flaw is None:
        return stored, None
    triplicate.failures += 1
    triplicate.disagreed = flaw.kind == "odd" and len(replicates) == 1
    which = "all scans are" if len(replicates) > 1 else f"scan {triplicate.position(replicates[0])} is"
    rejected = tuple(triplicate.scans.pop(replicate) for replicate in replicates)
    triplicate.rejected += rejected
    return stored, Rejection(f"{which} rejected: {reason}", flaw, rejected)


def overrule(project: Project, triplicate: Triplicate, rejection: Rejection) -> None:
    assert rejection.flaw is not None
    for scan in rejection.scans:
        project.scans.restore(scan.id, "kept by the operator")
        triplicate.rejected.remove(scan)
        (triplicate.scans[scan.replicate],) = project.scans.get([scan.id])
    triplicate.waived.add(rejection.flaw.kind)


def _inspect(
    triplicate: Triplicate, new: NewScan, expected: Expectation | None
) -> tuple[Flaw | None, list[int]]:
    """What is wrong, and with which replicates."""
    spectrum = new.spectrum
    scan = measured(spectrum.wavelengths_nm, mask_above(spectrum.absorbance, new.ceiling))
    for flaw in scan_flaws(scan, spectrum.overexposed, new.mode, expected):
        if flaw.kind not in triplicate.waived:
            return flaw, [new.replicate]
    if len(triplicate.missing) > 1 or "odd" in triplicate.waived:
        return None, []
    scans = {replicate: spectra_of(other) for replicate, other in triplicate.scans.items()}
    scans[new.replicate] = scan
    found = odd_replicate([scans[replicate] for replicate in triplicate.replicates], expected)
    if found is None:
        return None, []
    if triplicate.disagreed:
        # The two that agree may be the ones with the bubble.
        return Flaw("odd", "they still disagree. Load the sample afresh."), list(triplicate.replicates)
    return found[1], [triplicate.replicates[found[0]]]
