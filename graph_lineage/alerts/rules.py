"""A rule: which changes to send, where, and in what form."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from graph_lineage.alerts.signatures import key_of, new_secret
from graph_lineage.alerts.targets import allowed_target
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import content_id
from graph_lineage.services.changes.change import ChangeKind

MOST_RULES = 100
_ALL = "ALL"
_Text = Annotated[str, Meta(min_length=1, max_length=32_000)]


class Scope(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A change has to match all that is given."""

    namespace: _Text | None = None
    """The `dataset`'s, if there is one."""
    dataset: _Text | None = None
    upstream: bool = False
    downstream: bool = False
    tag: _Text | None = None
    role: _Text | None = None


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    kinds: tuple[str, ...]
    scope: Scope = Scope()
    format: Literal["json", "slack"] = "json"
    url: str
    secret: str = ""

    @property
    def id(self) -> str:
        """The same on every server that is given this rule."""
        return content_id(msgspec.json.encode((self.kinds, self.scope, self.format, self.url)))[:12]

    @property
    def change_kinds(self) -> set[ChangeKind]:
        return set(ChangeKind) if _ALL in self.kinds else {ChangeKind[name] for name in self.kinds}

    def __repr__(self) -> str:
        return f"<rule {self.id}>"


def encode_rule(rule: Rule) -> str:
    return msgspec.json.encode(rule).decode()


def decode_rule(text: str | bytes) -> Rule:
    try:
        return msgspec.json.decode(text, type=Rule)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInput(f"this is not an alert rule: {str(error)[:200]}") from None


def completed(asked: Rule, hosts: Iterable[str]) -> Rule:
    """Checked, with its kinds in order, and with a signing secret if it needs one."""
    allowed_target(asked.url, hosts)
    scope, known = asked.scope, [kind.name for kind in ChangeKind]
    kinds = {kind.upper().replace("-", "_") for kind in asked.kinds}
    if not kinds or not kinds <= {*known, _ALL}:
        raise BadInput(f"the kinds must be ALL, or some of {', '.join(known)}")
    if (scope.upstream or scope.downstream) and not scope.dataset:
        raise BadInput("upstream and downstream need a dataset")
    if scope.dataset and not scope.namespace:
        raise BadInput("a dataset needs its namespace")
    if scope.tag and (scope.tag.startswith("=") or scope.tag.endswith("=")):
        raise BadInput("write the tag as KEY or KEY=VALUE")
    if asked.secret and asked.format == "slack":
        raise BadInput("Slack's form is not signed, so it takes no secret")
    if asked.secret:
        key_of(asked.secret)
    secret = "" if asked.format == "slack" else asked.secret or new_secret()
    return msgspec.structs.replace(asked, kinds=(_ALL,) if _ALL in kinds else tuple(sorted(kinds)), secret=secret)
