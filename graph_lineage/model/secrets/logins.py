"""Secrets that are known by their place: in a URI, after a tool's flag, or by their form: PEM and JWT."""

import re
from collections.abc import Iterator

from graph_lineage.model.secrets.spans import Span

# `host:8443/users/me@corp` is a port and a path. `app:123/abc@pg:5432` is a login.
_PORT = r"\d{1,5}(?:[;,'\"]|\?\w+=|/(?![^\s/@\"']{0,256}+@[\w.-]{1,256}+(?::\d|/)))"
_USER = re.compile(rf"://[^\s:/?#'\"\[]{{0,256}}+:(?!{_PORT})((?>[^\s\":]|:(?!//))*+)")
_AUTHORITY_END = re.compile(r"[/?#;,']|$")
_WITH_AT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://((?:gh[pousr]_|github_pat_|glpat-)[\w-]++)[@:]",
        r"https://([a-z0-9]{32,256}+)@",
        r"(?:jdbc:oracle:\w{1,8}:|\b(?:connect|sqlplus|sqlldr|expdp|impdp) (?:-\w+ ){0,4})[^\s/@:]{1,128}+/"
        r"(\"[^\"]{0,256}\"|[^\s@]{1,256}+)@",
        r"(?<![^\s'\"=])[\w.-]{1,64}+:([^\s@]{1,256}+)@(?:tcp|unix)\(",
    )
]
_GAP = r"(?:[ \t]{1,8}+|['\"], ?['\"])"
"""Between the words of a command, or of a list that holds one."""
_ARGUMENT = r"(?:'(?!,)([^'\n]*+)|\"(?!,)([^\"\n]*+)|([^\s'\"-][^\s'\"]*+))"
_SHORT_FLAGS = {
    "mysql|mysqldump|mysqladmin|mysqlimport|mariadb": rf"-p{_ARGUMENT}",
    "sqlcmd|bcp|osql": rf"-P{_GAP}?{_ARGUMENT}",
    "beeline|mongo|mongosh|mongodump|sshpass|cqlsh|cypher-shell|login": rf"-p{_GAP}{_ARGUMENT}",
    "redis-cli": rf"-a{_GAP}{_ARGUMENT}",
    "curl": rf"(?:-u|--user){_GAP}?['\"]?[^\s:'\"]{{0,128}}+:([^\s'\"]++)",
}
_TOOL = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({tools})' for tools in _SHORT_FLAGS)})(?:\.exe)?[\s'\"]")
_FLAGS = [re.compile(rf"(?<=[\s'\"]){flag}") for flag in _SHORT_FLAGS.values()]
_PEM = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*+((?>[^-]|-(?!----))*+)")
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]++\.eyJ[\w-]++\.[\w-]*+")


def login_spans(text: str) -> Iterator[Span]:
    if "@" in text:
        for match in _USER.finditer(text):
            if (first := text.find("@", *match.span(1))) >= 0 and (
                path := _AUTHORITY_END.search(text, first, match.end())
            ):
                # An unescaped password may hold an @ of its own: it ends at the last one before the path.
                yield Span(match.start(1), text.rfind("@", first, path.start()), login=True)
        yield from (Span(*match.span(1), login=True) for each in _WITH_AT for match in each.finditer(text))
    if ".eyJ" in text:
        yield from (Span(*match.span(), login=True) for match in _JWT.finditer(text))
    if "-" in text:
        yield from (Span(*match.span(1)) for match in _PEM.finditer(text))
        for tool, start in {match.lastindex or 0: match.start() for match in [*_TOOL.finditer(text)][::-1]}.items():
            yield from (Span(*each.span(each.lastindex or 0)) for each in _FLAGS[tool - 1].finditer(text, start))
