import click

from nirfield.cli.options import json_option

UDEV_ADVICE = """\
On Linux an instrument on USB needs a udev rule. Install it, then plug the instrument in again:
  nirfield devices --udev | sudo tee /etc/udev/rules.d/70-nirfield.rules
  sudo udevadm control --reload"""
HEADLESS_ADVICE = '# Without a desktop login, put GROUP="plugdev", MODE="0660" in place of the tag.'


@click.command("devices")
@click.option("--udev", is_flag=True, help="Print only the udev rules that Linux needs.")
@click.option("--bluetooth", is_flag=True, help="Also search by Bluetooth, which takes some seconds.")
@json_option
def command(udev: bool, bluetooth: bool, as_json: bool) -> None:
    """List instruments, serial ports and simulators, and say why one cannot be used."""
    import json
    import sys
    from dataclasses import asdict

    from nirfield.instruments import in_range, serial_ports, simulators, udev_rules
    from nirfield.text import printable
    from nirfield_drivers.addresses import find_attached

    if udev and (bluetooth or as_json):
        raise click.UsageError("--udev takes no other option.")
    if udev:
        click.echo("\n".join([HEADLESS_ADVICE, *udev_rules()]))
        return
    attached = find_attached()
    groups = [
        ("usb", "Instruments on USB", attached),
        *([("bluetooth", "Instruments in range of Bluetooth", in_range())] if bluetooth else []),
        ("serial", "Serial ports, which are not probed", serial_ports()),
        ("simulator", "Simulators", simulators()),
    ]
    if as_json:
        listing = [{"kind": kind, **asdict(entry)} for kind, _, entries in groups for entry in entries]
        click.echo(json.dumps(listing, indent=2))
        return
    width = max(len(entry.address) for _, _, entries in groups for entry in entries)
    for _, heading, entries in groups:
        click.secho(heading, bold=True)
        for entry in entries:
            click.echo(printable(f"  {entry.address:{width}}  {entry.description}"))
            for line in (entry.problem or "").splitlines():
                click.secho(printable(f"    {line}"), fg="yellow")
        if not entries:
            click.echo("  none")
    if sys.platform == "linux" and (not attached or any(entry.problem for entry in attached)):
        click.echo("\n".join(["", UDEV_ADVICE, "The rules are:", *(f"  {rule}" for rule in udev_rules())]))
