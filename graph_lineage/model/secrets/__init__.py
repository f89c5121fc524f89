"""Hides the credentials that producers put in names, SQL, commands, settings and facets. Linear in the input.

A group that a pattern repeats possessively is atomic too, as in `(?>a|bc)*+`. Before 3.11.5, Python keeps the
position of a failed repeat of any other group, which would leave part of a secret showing.
"""

from graph_lineage.model.secrets.documents import redact_json, redact_name, redact_sql, redact_text
from graph_lineage.model.secrets.spans import HIDDEN
from graph_lineage.model.secrets.words import is_secret_name, may_hold_secret

__all__ = ["HIDDEN", "is_secret_name", "may_hold_secret", "redact_json", "redact_name", "redact_sql", "redact_text"]
