"""Latency against history as an SVG, on logarithmic axes."""

import re
from math import ceil, floor, log10

from bench.cells import number
from bench.plan import Figures
from bench.table import SYSTEMS

_COLOURS = {"marquez": "#c2410c", "neo4j": "#1d4ed8", "embedded": "#047857"}
_LEFT, _RIGHT, _TOP, _BOTTOM = 80, 550, 56, 320
_LINE_HEIGHT = 16


def _points(figures: Figures, state: str) -> list[tuple[int, float]]:
    matches = ((re.fullmatch(rf"trace\.(\d+)\.{state}_median", name), value) for name, value in figures.items())
    return sorted((int(match[1]), seconds * 1000) for match, seconds in matches if match)


def render(figures: dict[str, Figures]) -> str | None:
    """None if traces were not measured at two or more lengths of history."""
    lines = {
        (system, state): _points(figures.get(system, {}), state) for system in SYSTEMS for state in ("warm", "cold")
    }
    lines = {name: points for name, points in lines.items() if len(points) > 1}
    if not lines:
        return None
    histories = sorted({runs for points in lines.values() for runs, _ in points})
    times = [time for points in lines.values() for _, time in points]
    lowest, highest = floor(log10(min(times))), ceil(log10(max(times) * 1.01))

    def x(runs: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * log10(runs) / log10(histories[-1]), 1)

    def y(time: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (log10(time) - lowest) / (highest - lowest), 1)

    title = "Backward trace of 10 hops: median, warm (solid) and cold (dashed)"
    shapes = [f"<title>{title}</title>", '<rect width="720" height="380" fill="#fff"/>']
    shapes.append(f'<text x="{_LEFT}" y="28" font-size="15" font-weight="600">{title}</text>')
    for tick in (step * 10.0**power for power in range(lowest, highest + 1) for step in (1, 3)):
        if tick <= 10.0**highest:
            shapes.append(f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="#e5e7eb"/>')
            shapes.append(f'<text x="{_LEFT - 8}" y="{y(tick) + 4}" text-anchor="end">{number(tick)} ms</text>')
    shapes += [f'<text x="{x(runs)}" y="{_BOTTOM + 20}" text-anchor="middle">{runs}</text>' for runs in histories]
    shapes.append(
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_BOTTOM + 44}" text-anchor="middle">runs stored of each job</text>'
    )

    label_y = 0.0
    for (system, state), points in sorted(lines.items(), key=lambda line: -line[1][-1][1]):
        colour, dashes = _COLOURS[system], "none" if state == "warm" else "5 4"
        path = " ".join(f"{x(runs)},{y(time)}" for runs, time in points)
        shapes.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>'
        )
        if state == "warm":
            shapes += [f'<circle cx="{x(runs)}" cy="{y(time)}" r="3.5" fill="{colour}"/>' for runs, time in points]
            label_y = max(y(points[-1][1]) + 4, label_y + _LINE_HEIGHT)
            label = f"{SYSTEMS[system]}, {number(points[-1][1])} ms"
            shapes.append(f'<text x="{_RIGHT + 10}" y="{label_y}" fill="{colour}" font-weight="600">{label}</text>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 380" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *shapes, "</svg>\n"])
