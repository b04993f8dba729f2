"""An instrument and a project together, and what lasts from one run to the next."""

import threading
from collections.abc import Sequence
from functools import cached_property

from nirfield.errors import NirfieldError, NoSampleList
from nirfield.instruments import Connection
from nirfield.measuring.cuvettes import describe, path_mm
from nirfield.measuring.list_lock import ListLock, lock_list
from nirfield.measuring.references import References
from nirfield.measuring.warm_up import WarmUp
from nirfield.project import InstrumentCheck, Project
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.spectrometer import Spectrometer, Status, Trigger, own_trigger
from nirfield_drivers.spectrum import Floats


class Bench:
    """Making one starts the warm-up, or carries on with the one that the project shows."""

    def __init__(self, project: Project, connection: Connection, *, factory_reference: bool = False) -> None:
        self.project, self.connection = project, connection
        self.instrument = connection.spectrometer.identity
        self.configuration = connection.spectrometer.configuration
        self.traits = connection.spectrometer.traits
        self.trigger: Trigger = self.traits.triggers[0]
        self.warm_up = WarmUp(project, connection)
        self.references = References(project, connection, self.warm_up.started, factory_reference)
        #: The latest reading of `poll`.
        self.status = Status()
        #: Why the instrument cannot be reached. None while it can.
        self.lost: str | None = None
        #: Held by whoever is talking to the instrument.
        self.lock = threading.RLock()
        self._list_lock: ListLock | None = None
        #: The reason for each failed instrument check that the operator has overridden.
        self._overrides: dict[InstrumentCheck | None, str] = {}

    @property
    def spectrometer(self) -> Spectrometer:
        return self.connection.spectrometer

    @cached_property
    def wavelengths_nm(self) -> Floats | None:
        """The instrument's axis, if the project has seen it and no other software can have changed it."""
        last = self.project.scans.last(self.instrument.name, self.configuration)
        return None if last is None or self.trigger == "software" else last.axis

    @property
    def failed_check(self) -> InstrumentCheck | None:
        """The instrument's last check, if that failed."""
        last = self.project.journal.last_instrument_check(self.instrument.name)
        return last if last and not last.passed else None

    @property
    def override(self) -> str:
        """Why verdicts are given in spite of `failed_check`. It is stored with each of them."""
        return self._overrides.get(self.failed_check, "")

    def override_failed_check(self, reason: str) -> None:
        """For as long as this bench lasts, and for this one instrument check."""
        if (check := self.failed_check) is None:
            raise NirfieldError(f"{self.instrument.name} has no failed instrument check to override.")
        self._overrides[check] = reason

    def sample_list(self) -> dict[str, str]:
        """Each listed sample with its label. Other programs are kept off the list until `release_list`."""
        if not (listed := self.project.samples.listed()):
            raise NoSampleList("The project has no sample list.")
        self._list_lock = lock_list(self.project.path)
        return listed

    def release_list(self) -> None:
        self._list_lock = None

    def use_trigger(self, trigger: Trigger | None) -> None:
        """With `button`, a press answers each prompt for a reference or a sample. None is the usual one."""
        self.trigger = own_trigger(self.spectrometer, trigger)

    def renew_reference(self, *, factory: bool = False) -> None:
        """Use the factory's from now on, or else a new white one in each cuvette."""
        self.references = References(self.project, self.connection, None, factory)

    def poll(self) -> Status:
        """Read the instrument's status. While a step is under way, the last reading stands."""
        if self.lost is None and self.lock.acquire(blocking=False):
            try:
                self.status = self.spectrometer.status()
            except ConnectionLost as error:
                self.lose(error)
            except DriverError as error:
                self.status = Status(temperature_c=self.status.temperature_c, problems=(str(error),))
            finally:
                self.lock.release()
        return self.status

    def lose(self, error: ConnectionLost) -> None:
        self.lost = str(error)
        self.references.abandon()

    def reconnect(self) -> None:
        """Try once. If it fails, `lost` says why."""
        with self.lock:
            try:
                self.connection.reconnect()
                found = self.spectrometer.configuration
            except (DriverError, NirfieldError) as error:
                self.lost = str(error)
                return
            self.lost = None
            if found != self.configuration:
                self.lost = (
                    f"The instrument came back with the scan configuration '{found}', not "
                    f"'{self.configuration}'. Set it back, or start again."
                )

    def require_holder(self, modes: Sequence[str]) -> None:
        cuvettes = [mode for mode in modes if path_mm(mode)]
        if cuvettes and not self.traits.takes_cuvettes:
            raise NirfieldError(
                f"The {self.instrument.model} has no cuvette holder, so it cannot measure in "
                f"{describe(cuvettes[0])}. Use an instrument that has one."
            )
