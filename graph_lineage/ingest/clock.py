"""An event from a wrong clock would outrank every later one until its time came, so it is kept out of the graph."""

from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import format_instant


def check_clock(event_time: int, received: int, max_clock_skew: int) -> None:
    """Compares with the arrival and not with the present, so that every replay agrees. A limit of 0 is none."""
    if max_clock_skew and event_time - received > max_clock_skew * 1_000_000:
        raise BadInput(
            f"its eventTime {format_instant(event_time)} is in the future: more than {max_clock_skew:,} seconds ahead "
            f"of its arrival at {format_instant(received)} (--max-clock-skew)"
        )
