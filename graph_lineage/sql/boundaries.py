"""Where a statement ends. T-SQL needs no semicolon, so there the next statement's first word has to tell."""

from collections.abc import Callable

from graph_lineage.sql.outline import Statement
from graph_lineage.sql.verbs import CHANGES, RESERVED

_NEVER_HOLD_AN_INSERT = frozenset({"declare", "delete", "drop", "set", "truncate", "use"})
_BEFORE_A_CLAUSE = frozenset({",", "as", "bulk", "except", "for", "intersect", "or", "then", "union"})
_GRANTS = ("grant", "deny", "revoke")
_CLAUSES = {
    *(("all", "select"), ("row", "fetch"), ("rows", "fetch"), ("with", "grant"), ("with", "execute")),
    *(("update", "set"), ("delete", "set")),
}


class Boundaries:
    def __init__(self, script: Statement) -> None:
        self._script = script
        self._words = script.words
        self._tsql = script.is_in("tsql")

    def word(self, at: int) -> str:
        """The end of the script reads as a semicolon."""
        return self._words[at] if 0 <= at < len(self._words) else ";"

    def find(self, start: int, is_it: Callable[[int], bool]) -> int:
        """The first such word that is in no parentheses and no CASE, or else the next semicolon."""
        depth = cases = 0
        at = start
        while (word := self.word(at)) != ";":
            depth += (word == "(") - (word == ")")
            if depth <= 0 and (at == start or self.word(at - 1) not in (".", "@", "#")):
                if word == "case" or cases:
                    cases += (word == "case") - (word == "end")
                elif is_it(at):
                    break
            at += 1
        return at

    def end_of_line(self, at: int) -> int:
        tokens, end = self._script.tokens, at
        while end < len(tokens) and tokens[end].line == tokens[at].line:
            end += 1
        return end

    def ends_batch(self, at: int) -> bool:
        """GO, or the slash of SQL*Plus, on a line of its own."""
        tokens = self._script.tokens
        if self.word(at) not in ("go", "/") or (at and tokens[at - 1].line == tokens[at].line):
            return False
        following = self.word(at + 1)
        return following in RESERVED or following == ";" or (self.word(at) == "go" and self._tsql)

    def starts_statement(self, at: int) -> bool:
        word, following = self.word(at), self.word(at + 1)
        if word == "with":
            return self._starts_cte(at)
        if word == "if":
            exists = at + 1 + (following == "not")
            return self.word(exists) != "exists" or self.word(exists + 1) == "("
        if following == "(":
            return word in ("select", "while", "exec", "execute", "print", "raiserror", "return")
        return word in RESERVED and following not in ("join", "column", "constraint")

    def _starts_cte(self, at: int) -> bool:
        at += 2
        if self.word(at) == "(":
            at += 2
            while self.word(at) == ",":
                at += 2
            at += 1
        return self.word(at) == "as" and self.word(at + 1) == "("

    def end_of_statement(self, start: int, in_block: bool) -> int:
        verb = self.word(start)
        if self._tsql:
            return self._end_in_tsql(start)

        def is_end(at: int) -> bool:
            word, following = self.word(at), self.word(at + 1)
            if word == "insert" and following == "into":
                return verb in _NEVER_HOLD_AN_INSERT
            return self.ends_batch(at) or (in_block and word == "end" and following == ";")

        return self.find(start, lambda at: at > start and is_end(at))

    def _end_in_tsql(self, start: int) -> int:
        awaited = _awaited_after(self.word(start))

        def is_end(at: int) -> bool:
            nonlocal awaited
            word, before = self.word(at), self.word(at - 1)
            if word in awaited:
                awaited = frozenset() if self.word(start) in _GRANTS else _awaited_after(word)
                return False
            if word in ("end", "else") or self.ends_batch(at) or (self.word(at + 1) == ":" != self.word(at + 2)):
                return True
            if before == "on" and word in ("delete", "update") and self.word(start) == "alter":
                return False
            if before in _BEFORE_A_CLAUSE or (before, word) in _CLAUSES:
                return False
            return self.starts_statement(at)

        return self.find(start, lambda at: at > start and is_end(at))


def _awaited_after(verb: str) -> frozenset[str]:
    """The words that go on with a statement, although they could start one."""
    match verb:
        case "with":
            return CHANGES | {"select"}
        case "insert":
            return frozenset({"select", "values", "exec", "execute"})
        case "update":
            return frozenset({"set", "statistics"})
        case _ if verb in _GRANTS:
            return CHANGES | {"select", "alter", "create", "exec", "execute"}
    return frozenset()
