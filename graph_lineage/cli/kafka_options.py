"""The flags that make up `KafkaSettings`."""

import functools
from collections.abc import Callable
from typing import Any

import click

from graph_lineage.cli.files import display_name, read_text
from graph_lineage.cli.options import option, with_options
from graph_lineage.ingest.kafka_settings import KafkaSettings, read_options


class _Lines(click.types.StringParamType):
    """In a variable, one value a line: a password may hold spaces."""

    envvar_list_splitter = "\n"


_FLAGS = (
    option("--kafka", metavar="BROKERS", help="Also consume events from these brokers (host:port, with commas)."),
    option("--kafka-topic", metavar="TOPIC", multiple=True, help="Topic to consume. May be repeated."),
    option("--kafka-group", default="graph-lineage", help="Consumer group. Servers of one graph share it."),
    option("--kafka-config", metavar="FILE", help="File of librdkafka settings, one name=value a line."),
    option(
        "--kafka-option",
        metavar="NAME=VALUE",
        type=_Lines(),
        multiple=True,
        help="A librdkafka setting, such as security.protocol=SASL_SSL. May be repeated.",
    ),
)


def kafka_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, which arrive together as `kafka: KafkaSettings | None`."""

    @functools.wraps(command)
    def gathered(
        kafka: str | None,
        kafka_topic: tuple[str, ...],
        kafka_group: str,
        kafka_config: str | None,
        kafka_option: tuple[str, ...],
        **given: Any,
    ) -> Any:
        topics = tuple(filter(None, (name.strip() for each in kafka_topic for name in each.split(","))))
        if bool(kafka) != bool(topics):
            raise click.UsageError("--kafka and --kafka-topic go together")
        if not kafka:
            return command(kafka=None, **given)
        options = read_options(read_text(kafka_config).splitlines(), display_name(kafka_config)) if kafka_config else {}
        options |= read_options(kafka_option, "--kafka-option")
        return command(kafka=KafkaSettings(kafka, topics, kafka_group, options), **given)

    return with_options(gathered, *_FLAGS)
