"""An alert's body, as JSON or in Slack's form."""

from typing import Any

import msgspec

from graph_lineage.alerts.content import Content
from graph_lineage.alerts.rules import Rule
from graph_lineage.util.text import printable

_LONGEST_TEXT = 3000
"""Slack refuses a longer text object."""
_MOST_OWNERS = 20
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def body_of(rule: Rule, alert_id: str, content: Content) -> str:
    if rule.format == "slack":
        return msgspec.json.encode(_for_slack(rule, alert_id, content)).decode()
    return msgspec.json.encode({"id": alert_id, "rule": rule.id, **msgspec.structs.asdict(content)}).decode()


def _for_slack(rule: Rule, alert_id: str, content: Content) -> dict[str, Any]:
    """Names appear only in `plain_text`: in `mrkdwn`, and in the top-level text, Slack makes links of bare URLs."""
    title, downstream = content.kind.replace("_", " ").capitalize(), content.downstream
    lines = [content.message]
    if content.owners:
        lines.append(f"Owners: {_listed(content.owners)}")
    if downstream.datasets:
        count = f"{downstream.datasets:,} dataset" + "s" * (downstream.datasets != 1)
        owned = f", owned by {_listed(downstream.owners)}" * bool(downstream.owners)
        lines.append(f"Downstream: {count}{owned}")
    if not downstream.complete:
        lines.append("The lineage downstream is not fully known.")
    blocks: list[dict[str, Any]] = [{"type": "header", "text": _plain(title)}]
    blocks += ({"type": "section", "text": _plain(line)} for line in lines)
    link = f"<{(content.link or '').translate(_ENTITIES)}|Open in the explorer>"
    if content.link and len(link) <= _LONGEST_TEXT:
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}})
    blocks.append({"type": "context", "elements": [_plain(f"{content.time} · rule {rule.id} · alert {alert_id}")]})
    return {"text": f"graph-lineage: {title}", "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _listed(names: tuple[str, ...]) -> str:
    more = len(names) - _MOST_OWNERS
    return ", ".join(names[:_MOST_OWNERS]) + f" and {more:,} more" * (more > 0)


def _plain(text: str) -> dict[str, Any]:
    escaped = printable(text).translate(_ENTITIES)
    if len(escaped) > _LONGEST_TEXT:
        kept = escaped[: _LONGEST_TEXT - 1]
        escaped = (kept[: kept.rfind("&")] if kept.rfind("&") > kept.rfind(";") else kept) + "…"
    return {"type": "plain_text", "text": escaped, "emoji": False}
