from nirfield_drivers.errors import DriverError, FormatError
from nirfield_models.errors import ModelError


class NirfieldError(Exception):
    """A problem that the user can put right. The message names the cause and the fix."""


class SettingError(NirfieldError):
    """States the cause alone. Each front adds its remedy: see `cli/remedies.py` and `tui/remedies.py`."""


class AlreadyMeasured(SettingError): ...


class AlreadyJudged(SettingError): ...


class NoSampleList(SettingError): ...


class OtherReference(SettingError): ...


class Contradiction(SettingError): ...


class IdsInUse(SettingError): ...


class SheetOfFiles(SettingError): ...


class NoInstrument(SettingError): ...


class SeveralInstruments(SettingError): ...


class StillMeasuring(SettingError): ...


class FailedInstrumentCheck(SettingError): ...


class NeedsOperator(SettingError): ...


class NeedsReference(SettingError): ...


#: What the CLI and the TUI show as one message, without a traceback.
USER_ERRORS = (NirfieldError, DriverError, FormatError, ModelError, OSError)
