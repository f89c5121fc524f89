"""A plugin's settings, as far as an export tells them."""

from graph_lineage.importers.wrangler.export import Stage


class Unreadable(Exception):
    """The stage's settings do not tell what it does. The message says why."""


def setting(stage: Stage, key: str, *, required: bool = False) -> str:
    value = stage.properties.get(key, "").strip()
    if "${" in value or (required and not value):
        raise Unreadable(f"its {key} is {'a macro' if value else 'missing'}")
    return value


def listed(stage: Stage, key: str, *, required: bool = False) -> list[str]:
    return [item.strip() for item in setting(stage, key, required=required).split(",") if item.strip()]


def pair(text: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.partition(":"))
    if not (left and right):
        raise Unreadable(f"{text!r} is not a pair like old:new")
    return left, right
