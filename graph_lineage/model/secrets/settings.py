"""Secrets that follow their name: in connection strings, URLs, command lines, YAML, JSON, XML and properties."""

import re
from collections.abc import Iterator

from graph_lineage.model.secrets.spans import Span
from graph_lineage.model.secrets.words import WORD, is_password, is_secret_name


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NAME = _pattern(rf"(?:account\.key\.[\w.-]{{1,128}}+|{WORD}|identified\s{{1,8}}+(?:with \w{{1,40}} )?by)(?![a-z0-9_])")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NEARBY = 160

# What may stand between a name and its value. The first that fits counts.
_SEPARATOR = _pattern(
    r"""(?P<pair>["']?,?\s{1,64}+["']?value["']?[ \t]*+[:=][ \t]*+|["'],["']value["']:)"""
    r"|(?P<xml></name>\s{0,64}+<value>|>)"
    r"""|(?P<equals>["']?\]?[ \t]{0,64}+(?:=>|->(?= )|:=|==?)[ \t]{0,64}+)"""
    r"""|(?P<colon>["']?[ \t]{0,64}+:[ \t]{0,64}+)"""
    r"""|(?P<comma>["'],\s{0,64}+)"""
    r"|(?P<space>(?>\s|\\\n){1,64}+)"
)
_QUOTED = _pattern(
    r"""(?:\n\s{0,64}+)?(?:[nebru]|u&)?(?:'''((?>[^']|'(?!''))*+)|\"\"\"((?>[^"]|"(?!""))*+)"""
    r"""|''(?=[^\s',;)])((?>[^']|'(?!'))*+)|'((?>[^'\\]|\\[\s\S]|'')*+)|"((?>[^"\\]|\\[\s\S]|"")*+)|\$\w{0,32}\$((?>[^$]|\$(?!\w{0,32}\$))*+))"""
)
_SCHEME = _pattern(r"(?:bearer|basic|token|digest) ++")
_NO_VALUE = _pattern(r"(?:true|false|null|none)(?![^\s,;)}'\"])|[\[{](?:\s|['\"\]}])")
_WORD = _pattern(r"(?>[^\s'\"]|['\"](?=\w))++")
_IN_URL = _pattern(r"[^\s&'\"]++")
_IN_PATH = _pattern(r"[^\s/'\"]++")
_IN_FLOW = _pattern(r"[^\s,}\]'\"]++")
_IN_XML = _pattern(r"(?:<!\[CDATA\[)?[^<]++(?=</)")
_SETTING = r"(?>[^\s;&,'\"]|[;&,](?![\w. -]{1,40}+=|[\s'\"]|$)|['\"](?=\w))++"
_IN_LIST = _pattern(rf"(?:\{{(?:[^}}]|\}}\}}){{0,256}}+\}})?{_SETTING}|\{{(?:[^}}]|\}}\}}){{0,256}}+\}}")
_MORE_WORDS = _pattern(r"(?> ++[^\s;='\"-][^\s;='\"]*+){1,16}+(?=(;)|[ \t]*+(?:[\r\n]|$))")
_LINE = _pattern(r"[^\s'\"](?>[^\s'\"]|['\"](?=\w)|[ \t]++(?![#\r\n]|$))*+")
_BLOCK_START = _pattern(r"(?:[|>][+-]?)?\r?\n")
_BLOCK_LINE = _pattern(r"([ \t]*+)([^\r\n]*+)\r?\n?")
_YAML_KEY = _pattern(r"[\w.-]++:(?:\s|$)")
_CALL_OR_COLUMN = _pattern(r"\w{1,64}\(|(?:\w{1,64}\.){1,3}(\w{1,64})")
_SHORT_FOLDER = _pattern(r"[\w.-]{1,15}/")
_TAKES_WORDS = _pattern(r"(?:login \S+|(?:configure|config) set) $")
_LOGIN = _pattern(
    r"(?:key|sig|signature|sas|credentials?|client.?secret"
    r"|(?:access|auth|session|security|refresh|bearer|api|id|sas|private|motherduck).?token)$"
)


def setting_spans(text: str) -> Iterator[Span]:
    at = 0
    while found := _NAME.search(text, at):
        at = found.end()
        if separator := _SEPARATOR.match(text, at):
            nearby = text[max(0, found.start() - _NEARBY) : found.start()]
            before = nearby.rstrip(_NAME_CHARACTERS)
            lead = ("\n" if found.start() <= _NEARBY else "") + before
            span = _value(text, lead, nearby[len(before) :] + found[0], separator)
            if span and span.start < span.end:
                yield span
                at = span.end


def _value(text: str, lead: str, name: str, separator: re.Match[str]) -> Span | None:
    """`lead` is the text just before the name, with a line break for the start of the text."""
    kind, start = separator.lastgroup, separator.end()
    is_flag, is_sql = name.startswith("-"), name.lower().startswith("identified")
    if kind == "xml":
        return _span(_IN_XML, text, start) if separator[0] != ">" or lead.endswith("<") else None
    if not (kind == "equals" or is_sql or is_secret_name(name)) or lead.lower().endswith("unexpected "):
        return None
    if kind == "comma" and not (is_flag or lead[:-1].endswith("(") or "." in name):
        return None
    if quoted := _QUOTED.match(text, start):
        start, end = quoted.span(quoted.lastindex or 0)
        return Span(_past_scheme(text, start), end, login=kind == "equals" and _is_login(lead, name))
    if _NO_VALUE.match(text, start):
        return None
    start, line = _past_scheme(text, start), lead.rpartition("\n")[2] if "\n" in lead else None
    starts_line = line is not None and line.strip(" \t-#/*'\"") in ("", "export")
    match kind:
        case "equals":
            return _after_equals(text, lead, name, start, spaced=" " in separator[0], starts_line=starts_line)
        case "pair":
            return _span(_LINE, text, start)
        case "colon" if starts_line and (block := _BLOCK_START.match(text, start)):
            return _yaml_block(text, block.end(), len(line or ""))
        case "colon" if not separator[0][-1].isspace():  # `arn:aws:secretsmanager:eu:1:secret:name` holds none.
            return _span(_IN_FLOW, text, start) if separator[0] != ":" or (starts_line and is_password(name)) else None
        case "colon" if starts_line or lead.endswith(("'", '"')):
            return _span(_IN_FLOW if separator[0][0] in "'\"" else _LINE, text, start)
        case "colon" if lead.rstrip().endswith(("{", ",")):
            return _span(_IN_FLOW, text, start)
        case "colon" if name.lower() not in ("token", "secret", "credential", "credentials"):  # These end sentences.
            return _span(_WORD, text, start)
        case "space" if is_flag or is_sql or (starts_line and name.count(".") > 1) or _TAKES_WORDS.search(lead):
            return None if text.startswith("--", start) else _span(_WORD, text, start)
    return None


def _after_equals(text: str, lead: str, name: str, start: int, *, spaced: bool, starts_line: bool) -> Span | None:
    if not is_password(name):
        # `/token=eth/` is a folder. A key in base64 has slashes too, so a first folder needs a short value.
        first = (
            lead == "\n" and name.lower() in ("token", "sig", "sas", "signature") and _SHORT_FOLDER.match(text, start)
        )
        if first or (lead.endswith("/") and name.isidentifier() and not spaced):
            return None
    if spaced and _is_expression(text, name, start):
        return None
    if lead.endswith("/") and "jdbc:" not in lead and not spaced:
        return _span(_IN_PATH, text, start)
    if not (span := _span(_IN_URL if lead.endswith(("?", "&")) else _IN_LIST, text, start)):
        return None
    if (more := _MORE_WORDS.match(text, span.end)) and (more[1] or starts_line) and " -" not in more[0]:
        span = span._replace(end=more.end())
    # With a slash or a space, the value may have swallowed the rest of a name.
    return span._replace(login=_is_login(lead, name) and not re.search("[/ ]", text[span.start : span.end]))


def _is_expression(text: str, name: str, start: int) -> bool:
    """As in a transformation's description: `password = md5(plain)`, `a.token = b.token`."""
    found = _CALL_OR_COLUMN.match(text, start)
    return found is not None and found[1] in (None, name.rpartition(".")[2])


def _is_login(lead: str, name: str) -> bool:
    return lead.endswith(("?", "&", ";", ",", " ", ":")) and (is_password(name) or _LOGIN.search(name) is not None)


def _yaml_block(text: str, start: int, indent: int) -> Span | None:
    """The lines that are indented further than their key, unless they are a mapping, whose own keys are judged."""
    lines = []
    while (line := _BLOCK_LINE.match(text, start)) and len(line[1]) > indent and not _YAML_KEY.match(line[2]):
        lines.append(line)
        start = line.end()
    return Span(lines[0].start(2), lines[-1].end(2)) if lines else None


def _past_scheme(text: str, start: int) -> int:
    return scheme.end() if (scheme := _SCHEME.match(text, start)) else start


def _span(value: re.Pattern[str], text: str, start: int) -> Span | None:
    return Span(*found.span()) if (found := value.match(text, start)) else None
