"""Click keeps only the last value of an option that is given twice. Here that is an error."""

from collections import Counter

import click


def refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    context = click.Context(command, resilient_parsing=True, **command.context_settings)
    _, _, given = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(
                f"{max(option.opts, key=len)} takes one value, but was given {times} times."
            )
