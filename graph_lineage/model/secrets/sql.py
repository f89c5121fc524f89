"""Finds the secrets among a script's tokens. In a query only strings are hidden, so its lineage stays the same."""

import re
from collections.abc import Iterator

from graph_lineage.model.secrets.spans import Finder, Span, behind_escapes
from graph_lineage.model.secrets.sql_tokens import Kind, Token
from graph_lineage.model.secrets.words import is_password, is_secret_name

_QUERY_WORDS = frozenset({"select", "insert", "update", "merge", "delete", "where", "case", "check", "macro", "return"})
_OPTION_LISTS = frozenset({"options", "tblproperties", "serdeproperties", "properties"})
_OPERATORS = frozenset({"=", "=>", ":=", ":", "==", "!=", "<>", "like"})
_HASHES = frozenset({"md5", "sha1", "sha2", "sha256", "password"})
_NO_VALUES = frozenset({"true", "false", "null", "on", "off", "default"})
_SECRET_ARGUMENT = {
    **dict.fromkeys(("password", "crypt", "encryptbypassphrase", "decryptbypassphrase"), 0),
    **dict.fromkeys(("pgp_sym_encrypt", "pgp_sym_decrypt", "aes_encrypt", "aes_decrypt", "encrypt", "decrypt"), 1),
    **dict.fromkeys(("mysql", "postgresql", "mongodb", "remote"), 4),
}
_KEY_ID = re.compile(r"a[ks]ia\w+")
_BARE = re.compile(r"[^\s;,()'\"`]++(?!\()")
_UNQUOTED_URI = re.compile(r"://[^\s'\"`]*+")
_ESCAPES = {quote: re.compile(rf"\\[\\'\"nrt]|{quote}{quote}") for quote in "'\""}
_NONE = Token(Kind.CODE, "", 0, 0, (0, 0))


class _Parentheses:
    def __init__(self, function: str, in_query: bool, secret_places: frozenset[int] = frozenset()) -> None:
        self.function, self.in_query, self.secret_places = function, in_query, secret_places
        self.place = 0
        self.after_from = False
        self.secret_names: set[int] = set()
        """The places of the columns that are named like a secret, for a VALUES that follows."""


class Script:
    def __init__(self, sql: str, tokens: list[Token], in_text: Finder, in_sql: Finder) -> None:
        self._sql, self._tokens, self._in_text, self._in_sql = sql, tokens, in_text, in_sql
        self._open = [_Parentheses("", in_query=False)]
        self._columns: frozenset[int] = frozenset()
        self._read_to = 0

    def spans(self) -> Iterator[Span]:
        end = 0
        for at, token in enumerate(self._tokens):
            if token.start > end + 1:
                yield from self._within(end, token.start, self._in_text)  # comments
            end = token.end
            if token.kind is Kind.CODE:
                self._follow(at)
            yield from self._in_token(at)
            yield from self._announced_by(at)
        yield from self._within(end, len(self._sql), self._in_text)

    def _token(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else _NONE

    def _code(self, at: int) -> str:
        return token.text if (token := self._token(at)).kind is Kind.CODE else ""

    def _follow(self, at: int) -> None:
        """Keeps track of whether a query is open, and of the place in a list of arguments or values."""
        word, before, inner = self._code(at), self._code(at - 1), self._open[-1]
        if word in ("from", ";") or word in _QUERY_WORDS:
            inner.after_from = word == "from"
        if word == "(":
            is_row = before == "values" or (before == "," and self._code(at - 2) == ")")
            places = frozenset({_SECRET_ARGUMENT[before]} if before in _SECRET_ARGUMENT else ())
            in_query = inner.in_query and before not in _OPTION_LISTS
            self._open.append(_Parentheses(before, in_query, self._columns if is_row else places))
        elif word == ")" and len(self._open) > 1:
            names = self._open.pop().secret_names
            self._columns = frozenset(names) if self._code(at + 1) == "values" else self._columns
        elif word == ",":
            inner.place += 1
        elif word in _QUERY_WORDS or (word in ("from", "pivot") and before in ("", ";", "(", ")", "as")):
            inner.in_query = True
        elif word == ";" or (word in ("create", "alter") and before not in (".", "as", ",")):
            inner.in_query, self._columns = False, frozenset()

    def _in_token(self, at: int) -> Iterator[Span]:
        token, inner = self._tokens[at], self._open[-1]
        if token.kind is Kind.CODE:
            if (
                token.text == ":"
                and token.start >= self._read_to
                and (uri := _UNQUOTED_URI.match(self._sql, token.start))
            ):
                self._read_to = uri.end()
                yield from self._within(*uri.span(), self._in_text)
            return
        if token.kind is Kind.STRING and self._is_secret_argument(at, inner):
            yield Span(*token.content)
        elif token.kind is Kind.STRING or "://" in token.text or not inner.in_query:
            closing = self._sql[token.end - 1]
            find = self._in_sql if closing == "$" and self._code(at - 1) in ("do", "as") else self._in_text
            content = self._sql[slice(*token.content)]
            is_table = inner.after_from and self._code(at - 1) in ("from", "join", ",")
            found = behind_escapes(content, _ESCAPES[closing], find) if closing in _ESCAPES else find(content)
            yield from (each.moved(token.content[0])._replace(in_table=is_table, quote="") for each in found)

    def _is_secret_argument(self, at: int, inner: _Parentheses) -> bool:
        if inner.place in inner.secret_places:
            return True
        if (
            self._code(at - 1) in ("select", ",")
            and self._code(at + 1) == "as"
            and is_password(self._token(at + 2).text)
        ):
            return True
        earlier = self._token(at - 2) if self._code(at - 1) == "," else _NONE
        takes_pairs = inner.function in ("set_config", "map", "option") and inner.place % 2 == 1
        return earlier.kind is Kind.STRING and bool(
            _KEY_ID.fullmatch(earlier.text) or (takes_pairs and is_secret_name(earlier.text))
        )

    def _announced_by(self, at: int) -> Iterator[Span]:
        token, inner = self._tokens[at], self._open[-1]
        if self._code(at) == "identified":
            yield from self._after_identified(at + 1)
        elif self._code(at) == "connect" and self._code(at + 2) == "/":  # `CONNECT scott/tiger@db`
            yield from self._value(at + 3, quoted=True, bare=True)
        elif is_secret_name(token.text) or (token.text in ("key", "rekey") and self._ends_secret_name(at)):
            inner.secret_names.add(inner.place)
            yield from self._after_name(at, in_query=inner.in_query)

    def _ends_secret_name(self, at: int) -> bool:
        return self._code(at - 1) == "pragma" or is_secret_name("".join(map(self._code, range(at - 2, at + 1))))

    def _after_name(self, name: int, *, in_query: bool) -> Iterator[Span]:
        at = name + 1
        if not in_query and (self._code(at) == "for" or self._code(name - 1) in ("@", "declare")):
            # `SET PASSWORD FOR 'a'@'b' =`, `DECLARE @password NVARCHAR(50) =`
            at = next((it for it in range(at, at + 6) if self._code(it) in ("=", ":=", "default")), at)
        operator = self._code(at)
        if operator in _OPERATORS or (not in_query and operator in ("to", "default")):
            at += 3 if self._code(at + 1) in _HASHES and self._code(at + 2) == "(" else 1
            is_renaming = operator == "to" and self._token(at).kind is not Kind.STRING
            if not is_renaming:
                yield from self._value(at, quoted=not in_query, bare=not in_query and operator in ("=", ":"))
        elif not (in_query and self._code(at + 1) in (",", "from", "into")):  # There it is the column's alias.
            yield from self._value(at, quoted=not in_query and self._code(name - 1) not in ("column", "table", "view"))

    def _after_identified(self, at: int) -> Iterator[Span]:
        at += 2 if self._code(at) in ("with", "via") else 0
        if self._code(at) in ("by", "using") or (self._code(at) == "as" and self._code(at - 2) == "with"):
            at += 2 if self._code(at + 1) in ("values", "password") and self._token(at + 2).kind is Kind.STRING else 1
            yield from self._value(at, quoted=True, bare=True)
            if self._code(at + 1) == "replace":
                yield from self._value(at + 2, quoted=True, bare=True)

    def _value(self, at: int, *, quoted: bool, bare: bool = False) -> Iterator[Span]:
        if self._code(at) == "u" and self._code(at + 1) == "&":
            at += 2
        elif re.fullmatch(r"[bx]|_\w+", self._code(at)) and self._token(at + 1).start == self._token(at).end:
            at += self._token(at + 1).kind is Kind.STRING
        token = self._token(at)
        if token.start < self._read_to:
            return
        if token.kind is Kind.STRING or (quoted and token.kind is not Kind.CODE):
            yield Span(*token.content)
            # Strings that follow each other, or are concatenated, are one.
            while gap := next((it for it in (1, 2, 3) if self._continues(at, it)), 0):
                at += gap
                yield Span(*self._tokens[at].content)
            self._read_to = self._tokens[at].start
        elif (
            bare
            and token.text not in (*_NO_VALUES, "", "@", "{", "$")
            and (word := _BARE.match(self._sql, token.start))
        ):
            self._read_to = word.end()
            yield Span(*word.span(), quote="'")

    def _continues(self, at: int, gap: int) -> bool:
        between = "".join(self._code(it) or "?" for it in range(at + 1, at + gap))
        return self._token(at + gap).kind is Kind.STRING and between in (
            ("+", "||") if self._open[-1].in_query else ("", "+", "||")
        )

    def _within(self, start: int, end: int, find: Finder) -> Iterator[Span]:
        text = self._sql[start:end]
        for span in () if text.isspace() else find(text):
            # A value that runs to the end of the line must leave its comment closed.
            closing = text.find("*/", span.start, span.end + 1)
            yield span._replace(end=span.end if closing < 0 else closing, quote="").moved(start)
