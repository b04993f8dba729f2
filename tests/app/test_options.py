import click
import pytest
from click.testing import CliRunner

from nirfield.cli import COMMANDS, main


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_no_option_drops_a_value(name):
    command = main.get_command(click.Context(main), name) or main
    for option in command.params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            twice = [option.opts[0], "1", option.opts[-1], "2"]
            result = CliRunner().invoke(main, [*name.split(), *twice])
            assert (result.exit_code, "takes one value" in result.stderr) == (2, True), option.name
