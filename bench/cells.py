"""How figures are shown in a table, and judged against a target."""

from collections.abc import Callable

from bench.plan import Figures

VERDICTS = {True: "yes", False: "**no**", None: ""}

Show = Callable[[float], str]
Cell = Callable[[Figures, Figures], tuple[str, bool | None]]
"""From a system's figures and Marquez's: the text, and whether the target holds. KeyError if it was not measured."""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def rate(value: float) -> str:
    return f"{number(value)}/s"


def time(seconds: float) -> str:
    return f"{number(seconds * 1000)} ms"


def size(size: float) -> str:
    return f"{number(size / 1e6)} MB" if size >= 1e6 else f"{number(size / 1e3)} kB"


def figure(own: Figures, name: str, show: Show) -> str:
    """With the lowest and the highest of its timings, if it had several."""
    if own.get(f"{name}.unfinished"):
        return f"over {show(own[name])}"
    if f"{name}.low" not in own:
        return show(own[name])
    low, high = (number(own[f"{name}.{end}"] * (1000 if show is time else 1)) for end in ("low", "high"))
    return f"{show(own[name])} [{low} to {high}]"


def shown(text: Callable[[Figures], str]) -> Cell:
    return lambda own, _: (text(own), None)


def against_marquez(names: list[str], show: Show, least: float | None = None) -> Cell:
    """A rate is better when it is higher; a time or a size, when it is lower."""

    def cell(own: Figures, marquez: Figures) -> tuple[str, bool | None]:
        text = " / ".join([figure(own, names[0], show), *(show(own[name]) for name in names[1:])])
        if own is marquez or not all(name in marquez for name in names):
            return text, None
        ratios = [own[name] / marquez[name] if show is rate else marquez[name] / own[name] for name in names]
        met = None if least is None else min(ratios) >= least
        return f"{text} (**{' / '.join(f'{number(ratio)}x' for ratio in ratios)}**)", met

    return cell


def slowdown(before: str, after: str, show: Show, most: float | None) -> Cell:
    def cell(own: Figures, _: Figures) -> tuple[str, bool | None]:
        ratio = own[before] / own[after] if show is rate else own[after] / own[before]
        text = f"{figure(own, before, show)} → {figure(own, after, show)} (**{ratio:.2f}x**)"
        return text, None if most is None else ratio <= most and not own.get(f"{after}.unfinished")

    return cell


def markdown(head: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *lines)) if lines else ""
