"""Whether two spellings are one type, and whether a new type holds every value of the old."""

import re

_SYNONYMS = {
    "int": "integer",
    "int4": "integer",
    "int8": "bigint",
    "int64": "bigint",
    "long": "bigint",
    "int2": "smallint",
    "short": "smallint",
    "bool": "boolean",
    "numeric": "decimal",
    "float4": "real",
    "float8": "double",
    "float64": "double",
    "doubleprecision": "double",
    "charactervarying": "varchar",
    "string": "varchar",
    "text": "varchar",
    "timestampwithouttimezone": "timestamp",
    "timestampwithtimezone": "timestamptz",
}
_NARROW_TO_WIDE = (("tinyint", "smallint", "integer", "bigint"), ("real", "float", "double"))
_BYTE_TO_LONG = ("int8", "int64")
"""Either spells BIGINT in some system. In one that has both, such as Arrow or ClickHouse, they count bits."""
_SIZED = re.compile(r"(\w+)\((\d{1,9})(?:,(\d{1,9}))?\)")


def _plain(spelling: str) -> str:
    return "".join(spelling.casefold().split())


def _parsed(spelling: str) -> tuple[str, tuple[int, int] | None]:
    """The type's name, and its digits or characters before and after the point."""
    plain = _plain(spelling)
    if not (sized := _SIZED.fullmatch(plain)):
        return _SYNONYMS.get(plain, plain), None
    scale = int(sized[3] or 0)
    return _SYNONYMS.get(sized[1], sized[1]), (int(sized[2]) - scale, scale)


def same_type(old: str, new: str) -> bool:
    """Producers spell one column's type in their own ways, and some leave out its size."""
    if {_plain(old), _plain(new)} == set(_BYTE_TO_LONG):
        return False
    (old_name, old_size), (new_name, new_size) = _parsed(old), _parsed(new)
    # TEXT has no bound, whereas STRING is what some producers call any text.
    unsized = None in (old_size, new_size) and "text" not in (_plain(old), _plain(new))
    return old_name == new_name and (old_size == new_size or unsized)


def best_known(old: str, new: str) -> str:
    """The new spelling, unless it only says less than the old."""
    return old if not new or (old and same_type(old, new) and _parsed(old)[1] and not _parsed(new)[1]) else new


def widens(old: str, new: str) -> bool:
    if (_plain(new), _plain(old)) == _BYTE_TO_LONG:
        return False
    (old_name, old_size), (new_name, new_size) = _parsed(old), _parsed(new)
    if old_name == new_name:
        return not new_size or bool(old_size and old_size[0] <= new_size[0] and old_size[1] <= new_size[1])
    return any(old_name in types and new_name in types[types.index(old_name) :] for types in _NARROW_TO_WIDE)
