"""What the commands print. Names come from producers, and go through `printable` on their way to a terminal."""

import json

import click

from graph_lineage.util.text import printable

__all__ = ["counted", "echo_event", "echo_json", "printable"]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def echo_json(value: object) -> None:
    """In ASCII, so that no character can steer a terminal and any encoding can show it."""
    click.echo(json.dumps(value, indent=2))


def echo_event(body: bytes) -> None:
    """It may be a message that is not JSON."""
    try:
        echo_json(json.loads(body))
    except (ValueError, RecursionError):
        click.echo(printable(body.decode(errors="backslashreplace")))
