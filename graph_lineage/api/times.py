"""The times that a question may give: RFC 3339, or milliseconds since 1970 as Grafana sends them."""

import re

from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import DAWN, FOREVER, parse_instant

_DIGITS = re.compile(r"\s*(?!\d{8}\s*$)\d{1,20}\s*", re.ASCII)
"""Eight digits are a date, such as 20260302."""
_LIKELY_SECONDS = range(10**9, 10**10)
"""As milliseconds these lie in early 1970, where every answer would be empty."""


def asked_instant(value: object) -> int:
    if isinstance(value, str):
        return _from_milliseconds(int(value)) if _DIGITS.fullmatch(value) else parse_instant(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _from_milliseconds(value)
    raise BadInput("a time must be a string like 2026-03-02T10:00:00Z, or milliseconds since 1970")


def _from_milliseconds(number: float) -> int:
    if not DAWN < number * 1000 < FOREVER:
        raise BadInput("a time given as a number is milliseconds since 1970, up to the year 9999")
    if int(number) in _LIKELY_SECONDS:
        raise BadInput(f"{number} looks like seconds since 1970: give milliseconds")
    return round(number * 1000)
