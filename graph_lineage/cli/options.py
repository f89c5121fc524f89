"""Flags. Each one is also read from a GRAPH_LINEAGE_* variable named after it."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def option(flag: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    variable = "GRAPH_LINEAGE_" + flag.split("/")[0].lstrip("-").replace("-", "_").upper()
    return click.option(flag, *names, **{"envvar": variable, "show_envvar": True, "show_default": True, **details})


def with_options(command: Command, *flags: Callable[[Command], Command]) -> Command:
    """The help lists them in this order."""
    for add in reversed(flags):
        command = add(command)
    return command
