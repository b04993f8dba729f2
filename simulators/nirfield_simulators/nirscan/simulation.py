"""`sim:nir-m-r2`. Beside the driver's options it takes `transport`, `maker` and `key`."""

from collections.abc import Callable

from nirfield_drivers.nirscan import setup
from nirfield_drivers.nirscan.bluetooth import require_bleak
from nirfield_drivers.nirscan.bluetooth.link import GattLink
from nirfield_drivers.nirscan.codec import UartExchange, UsbExchange
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.link import Link
from nirfield_drivers.trace import traced
from nirfield_simulators.addresses import RIG_OPTIONS, Rig, Simulation
from nirfield_simulators.nirscan.cables import UartCable, UsbCable
from nirfield_simulators.nirscan.peripheral import Peripheral
from nirfield_simulators.nirscan.scanner import OPTIONS, Scanner


def simulate(rig: Rig) -> Simulation:
    rig.address.allow_only(*RIG_OPTIONS, "transport", *OPTIONS, *setup.OPTIONS)
    settings, scanner = setup.Setup.from_address(rig.address), Scanner(rig)
    transport = rig.address.choice("transport", ("usb", "uart", "ble"), "usb")
    link = _by_radio(scanner, rig) if transport == "ble" else _by_cable(scanner, rig, transport == "usb")
    return Simulation(
        stage=rig.stage,
        clock=rig.clock,
        faults=rig.faults,
        open=lambda: NirScan(link(), settings),
        press_button=scanner.press_button,
    )


def _by_cable(scanner: Scanner, rig: Rig, usb: bool) -> Callable[[], Link]:
    cable = (UsbCable if usb else UartCable)(scanner, rig.faults, rig.clock)

    def plug_in() -> Link:
        cable.plug_in()
        return Link(traced(cable, rig.trace), UsbExchange if usb else UartExchange, rig.clock)

    return plug_in


def _by_radio(scanner: Scanner, rig: Rig) -> Callable[[], GattLink]:
    require_bleak()
    from nirfield_drivers.nirscan.bluetooth.address import open_link
    from nirfield_simulators.nirscan.air import Air

    air = Air(rig.clock, peripheral := Peripheral(scanner, rig.faults, rig.clock))

    def bring_in_range() -> GattLink:
        peripheral.in_range = True
        return open_link(scanner.serial, rig.trace, air, *air.backends)

    return bring_in_range
