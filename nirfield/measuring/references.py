"""A reference belongs to one instrument, configuration and cuvette, and expires with time and temperature."""

from dataclasses import dataclass
from datetime import datetime

from nirfield.instruments import Connection
from nirfield.project import Project
from nirfield_drivers.spectrometer import ReferenceStep
from nirfield_drivers.spectrum import Reference, ReferenceKind


@dataclass(frozen=True)
class Kept:
    id: int
    reference: Reference


class References:
    """The references in force: those taken here, or else the project's latest from `since` on."""

    def __init__(
        self, project: Project, connection: Connection, since: datetime | None, factory: bool
    ) -> None:
        self._store, self._connection, self._since = project.references, connection, since
        self._steps = connection.spectrometer.traits.reference_steps
        self.kind: ReferenceKind = "factory" if factory else "white" if self._steps else "instrument"
        self._factory = self._keep(connection.spectrometer.factory_reference()) if factory else None
        self._whites: dict[str, Kept | None] = {}
        #: By mode, how many steps of a new reference are done, and what they gave.
        self._unfinished: dict[str, tuple[int, Reference | None]] = {}

    def get(self, mode: str) -> Kept | None:
        """The latest one, expired or not. None also where the instrument keeps its own."""
        if self.kind != "white":
            return self._factory
        if mode not in self._whites:
            device = self._connection.spectrometer
            latest = self._store.latest_id(device.identity, device.configuration, mode, "white")
            kept = None if latest is None else Kept(latest, self._store.get(latest))
            reusable = kept and self._since and kept.reference.taken_at >= self._since
            self._whites[mode] = kept if reusable else None
        return self._whites[mode]

    def age_s(self, mode: str) -> float | None:
        """Of the white reference, if there is one."""
        kept = self.get(mode) if self.kind == "white" else None
        return (self._connection.clock.now() - kept.reference.taken_at).total_seconds() if kept else None

    def why_due(self, mode: str, temperature_c: float | None) -> str | None:
        """None while no new reference is needed."""
        if self.kind != "white":
            return None
        if self.under_way(mode):
            return ""
        kept, age_s, traits = self.get(mode), self.age_s(mode), self._connection.spectrometer.traits
        if kept is None or age_s is None or age_s < 0:
            return "There is no reference yet."
        if age_s > traits.reference_lifetime_s:
            return f"The reference is {age_s / 60:.0f} minutes old."
        then_c = kept.reference.temperature_c
        drift_c = 0.0 if then_c is None or temperature_c is None else abs(temperature_c - then_c)
        if drift_c > traits.reference_drift_c:
            return f"The instrument's temperature has moved by {drift_c:.1f} C since the reference."
        return None

    def under_way(self, mode: str) -> bool:
        return mode in self._unfinished

    def abandon(self) -> None:
        """After an interruption, an unfinished reference starts again from its first step."""
        self._unfinished = dict.fromkeys(self._unfinished, (0, None))

    def next_step(self, mode: str) -> ReferenceStep:
        return self._steps[self._unfinished.get(mode, (0, None))[0]]

    def ready_button(self, mode: str) -> None:
        self._connection.spectrometer.start_reference()
        self._connection.load_reference(self.next_step(mode), mode)

    def take_step(self, mode: str, pressed: bool) -> bool:
        """Whether this step completed the reference."""
        done, so_far = self._unfinished.get(mode, (0, None))
        # If this step fails, start again: the fault may lie in an earlier one.
        self._unfinished[mode] = (0, None)
        self._connection.load_reference(self._steps[done], mode)
        device, step = self._connection.spectrometer, self._steps[done]
        reference = device.collect_reference(mode) if pressed else device.take_reference(step, mode, so_far)
        if done + 1 < len(self._steps):
            self._unfinished[mode] = (done + 1, reference)
            return False
        self._whites[mode] = self._keep(reference)
        del self._unfinished[mode]
        return True

    def _keep(self, reference: Reference) -> Kept:
        return Kept(self._store.add(reference), reference)
