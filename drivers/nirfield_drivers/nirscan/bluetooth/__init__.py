"""The NIRscan over Bluetooth LE. No capture of its traffic was at hand, and it has not met a radio."""

from importlib.util import find_spec

from nirfield_drivers.errors import DriverError


def require_bleak() -> None:
    """To be called before importing `address` or `radio`."""
    if not find_spec("bleak"):
        raise DriverError(
            "Bluetooth needs the extra `bluetooth`, which is one package. Run: pip install bleak"
        )
