"""Takes the plain statements out of a script's blocks, branches, loops and procedures. Every one is taken to run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from graph_lineage.sql.boundaries import Boundaries
from graph_lineage.sql.outline import NAME, Statement
from graph_lineage.sql.verbs import RESERVED

_DELIMITER = re.compile(r"^[ \t]*delimiter[ \t]+(\S{1,8})[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_ROUTINE = re.compile(
    r"(?:(?:create|alter|replace) (?:or (?:replace|alter) )?(?:definer = (?:[^ ]+ ){1,5}?)?"
    r"(?:(?:editionable|noneditionable|secure|temp|temporary|constraint) )*)?"
    r"(?P<kind>proc|procedure|function|trigger|task|event|macro|package(?: body)?) (?:if not exists )?"
)
_PREFIX = re.compile(
    r"< < \w+ > > |(?!begin |then |else )\w+ : (?![:=])|explain analy[sz]e (?:verbose )?"
    r"|lock(?:ing)? (?:[^ ;]+ ){1,6}?(?:for|in) (?:access|read|write) (?:mode )?"
)
_TRANSACTION = frozenset({";", "deferred", "distributed", "exclusive", "immediate", "isolation", "name", "read"}) | {
    *("tran", "transaction", "work")
}
_CLIENT_COMMAND = re.compile(r"(?:[.\\!@]|define|prompt|rem|source|spool|whenever|set (?:serveroutput|echo)) (?!:?= )")
_BODY_STARTS = frozenset({"begin", "call", "declare", "delete", "insert", "merge", "select", "truncate", "update"})
_LOOKAHEAD = 16


class Routine(NamedTuple):
    """The head of a procedure, function, trigger or task. Its body follows, unless that is a string."""

    kind: str
    name: str
    head: Statement
    quoted_body: str = ""


def without_delimiters(sql: str) -> str:
    """MySQL's `DELIMITER $$` makes another text end the statements that follow."""
    first, *rest = _DELIMITER.split(sql)
    return first + "".join(text.replace(mark, " ;") for mark, text in zip(rest[::2], rest[1::2], strict=True))


class Blocks:
    def __init__(self, script: Statement) -> None:
        self._script = script
        self._bounds = Boundaries(script)
        self._word = self._bounds.word
        self._at = 0
        self._open = [script.conditional]
        """For each block around this place, whether it may not run."""
        self._guarded = False
        """The next statement or block is the one that a T-SQL `IF`, an `ELSE` or a handler governs."""
        self._declaring = False
        self.starts: list[int] = []
        """The positions so far at which something starts that is in no block."""

    def __iter__(self) -> Iterator[Statement | Routine]:
        while self._at < len(self._script.words):
            declaring = self._declaring and self._word(self._at) not in RESERVED
            if len(self._open) == 1 and not self._guarded and not declaring:
                self.starts.append(self._at)
            ahead = "".join(f"{word} " for word in self._script.words[self._at : self._at + _LOOKAHEAD])
            if prefix := _PREFIX.match(ahead):
                self._skip(prefix[0])
            elif routine := _ROUTINE.match(ahead):
                self._skip(routine[0])
                yield from self._routine(routine["kind"])
            elif re.match(r"with \w+ as procedure ", ahead):
                self._at += 1
                yield from self._routine("procedure")
            elif self._word(self._at) in ("for", "foreach"):
                yield self._take(self._until("loop", "do"))
            elif _CLIENT_COMMAND.match(ahead):
                line = self._take(self._bounds.end_of_line(self._at))
                if found := line.match(r"\\ (?=copy )|(?P<file>(?:\\ (?:i|ir|include)|\. run|@|source) )"):
                    yield line.rewritten("CALL another_file()") if found["file"] else found["rest"]
            elif not self._control(ahead):
                yield self._statement()

    @property
    def in_block(self) -> bool:
        return len(self._open) > 1

    def _skip(self, text: str) -> None:
        left = len(text)
        while left > 0:
            left -= len(self._word(self._at)) + 1
            self._at += 1

    def _take(self, end: int) -> Statement:
        taken = replace(self._script[self._at : end], conditional=self._open[-1] or self._guarded)
        self._at = end
        return taken

    def _until(self, *words: str) -> int:
        return self._bounds.find(self._at + 1, lambda at: self._word(at) in words)

    def _until_statement(self, *words: str) -> int:
        bounds = self._bounds
        return bounds.find(self._at + 1, lambda at: self._word(at) in words or bounds.starts_statement(at))

    def _enter(self, conditional: bool) -> None:
        self._open.append(conditional or self._guarded or self._open[-1])
        self._guarded = self._declaring = False

    def _statement(self) -> Statement:
        first, following = self._word(self._at), self._word(self._at + 1)
        self._declaring = self._declaring and first not in RESERVED and following not in (":=", "into")
        statement = self._take(self._bounds.end_of_statement(self._at, in_block=self.in_block))
        self._guarded = False
        return replace(statement, declares=self._declaring)

    def _control(self, ahead: str) -> bool:
        """Moves past a piece of control flow, if one starts here."""
        word, following = self._word(self._at), self._word(self._at + 1)
        if word in (";", ")", "then") or self._bounds.ends_batch(self._at):
            self._at += 1 + (word == "go" and following.isdigit())
        elif word == "begin" and following not in _TRANSACTION:
            self._skip(re.findall(r"begin (?:try |catch |(?:not )?atomic )?", ahead)[0])
            self._enter(following == "catch")
        elif word == "end":
            closing = re.match(
                r"end (?:(?:try|catch) |(?:(?:if|loop|while|for|case|repeat) )?(?:[\w`]+ )?(?:; |$))?", ahead
            )
            self._skip(closing[0] if closing and not self._script.is_in("tsql") else _tsql_end(following))
            self._open[1:] = self._open[1:-1]
        elif word in ("if", "while"):
            self._condition()
        elif word in ("elsif", "elseif", "when"):
            self._at = self._until("then")
        elif word in ("loop", "repeat") or (word == "do" and following not in ("'", "language")):
            self._at += 1
            self._enter(True)
        elif word == "case":
            self._at = self._until("when")
            self._enter(True)
        elif word == "until":
            self._at = self._until("end")
        elif word == "exception":
            self._at += 1
            self._open[-1] = True
        elif word in ("else", "forall") or re.match(r"declare \w+ handler ", ahead):
            self._at = self._at + 1 if word == "else" else self._until_statement("signal", "resignal", "call")
            self._guarded = True
        elif word == "declare" and following != "@":
            self._skip(re.findall(r"declare (?:or replace )?(?:variable |var (?=\w+ \w))?", ahead)[0])
            self._declaring = True
        else:
            return False
        return True

    def _condition(self) -> None:
        self._at = self._until_statement("then", "do", "loop")
        if self._word(self._at) == "then":
            self._enter(True)
        else:
            self._guarded = True

    def _routine(self, kind: str) -> Iterator[Statement | Routine]:
        def starts_body(at: int) -> bool:
            word, before = self._word(at), self._word(at - 1)
            if word in ("as", "is", "do") and not (kind == "trigger" and before in ("new", "old", "table", "row")):
                return before != "execute" and self._word(at + 1) != "procedure" and self._word(at - 2) != "@"
            if kind == "trigger":
                return word in ("begin", "declare") or (before == "row" and word in RESERVED)
            return word in _BODY_STARTS

        head = self._take(self._bounds.find(self._at, starts_body))
        if self._word(self._at) == ";":
            return
        self._at += self._word(self._at) in ("as", "is", "do")
        parts = head.match(rf"(?P<name>{NAME})?(?P<parameters>\(\) )?") or {}
        name = parts["name"].table()[-1].casefold()
        yield from (replace(item, declares=True) for item in parts["parameters"].inside().items())
        if self._word(self._at) == "'":
            body = self._script.tokens[self._at].text
            rest = self._take(self._until())[1:]
            yield Routine(kind, name, head.rewritten(f"{head} {rest}"), body)
        elif kind == "function" and self._word(self._at) in ("(", "select", "return", "with"):
            self._at = self._bounds.find(self._at + 1, self._bounds.ends_batch)
        else:
            yield Routine(kind, name, head)
            self._at += self._word(self._at) == "("
            self._declaring = kind not in ("task", "event", "macro")


def _tsql_end(following: str) -> str:
    return f"end {following} " if following in ("try", "catch") else "end "
