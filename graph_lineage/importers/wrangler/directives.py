"""Every built-in directive: its arguments, and what it does to the columns of a row.

Arguments: `:c` is a column, `:cs,` a list of columns, `text...` runs to the end of the line unless it is quoted,
`exp` is an expression, and `[brackets]` make one optional. Effects are labels (see labels.py), in which `$c` is an
argument, or a value that derived.py computes from the arguments.
"""

from typing import NamedTuple


class Definition(NamedTuple):
    arguments: str
    labels: str


_MODIFY = "modify $c"
_SET = "read $c; add $d"
_PREFIXED = "read $c; drop $c; open ${c}_*"
_WHOLE_ROW = "read $c; only; open *"
_CONDITION = "read $exp; filter"

_TABLE = {
    # Names and order
    "drop": (":cs,", "drop $cs"),
    "keep": (":cs,", "keep $cs"),
    "rename": (":c :d", "rename $c $d"),
    "swap": (":a :b", "swap $a $b"),
    "copy": (":c :d [force]", "require-new $unforced; copy $c $d"),
    "set-headers": (":cs,", "headers $cs"),
    "change-column-case": ("[case]", "rename-all"),
    "cleanse-column-names": ("", "rename-all"),
    "columns-replace": ("sed...", "rename-all"),
    "data-model-map-column": ("url model revision record field :c", "modify $c; rename $c $field"),
    # One column, in place
    "uppercase lowercase titlecase trim ltrim rtrim url-encode url-decode timestamp-to-datetime": (":c", _MODIFY),
    "format-date format-datetime parse-as-simple-date parse-as-datetime": (":c format...", _MODIFY),
    "parse-timestamp": (":c [unit]", _MODIFY),
    "datetime-to-timestamp": (":c [zone]", _MODIFY),
    "set-charset": (":c charset", _MODIFY),
    "set-type": (":c type [scale] [rounding] [properties]", _MODIFY),
    "hash": (":c algorithm [encode]", "mask $c"),
    "mask-shuffle": (":c", "mask $c"),
    "mask-number": (":c mask...", "default $c; mask $hidden; modify $shown"),
    "fill-null-or-empty": (":c text...", "default $c; modify $c"),
    "find-and-replace": (":cs, script...", "modify $cs"),
    "flatten": (":cs,", "modify $cs"),
    "split-to-rows": (":c regex...", _MODIFY),
    "set-record-delim": (":c delimiter [limit]", "modify $c; only $c"),
    # A column that the recipe names
    "set-column": (":d exp", "read $exp; add $d"),
    "generate-uuid": (":d", "add $d"),
    "current-datetime": (":d [zone]", "add $d"),
    "cut-character quantize": (":c :d ranges...", _SET),
    "json-path": (":c :d path...", _SET),
    "parse-as-currency format-as-currency": (":c :d [locale]", _SET),
    "diff-date": (":a :b :d", "read $dates; add $d"),
    "create-record": (":d :cs,", "read $cs; add $d"),
    "write-as-json-object": (":d [:cs,]", "read $cs; add $d"),
    "write-as-json-map": (":d", "read all columns; add $d"),
    "write-as-csv": (":d", "read all columns; append $d"),
    "merge": (":a :b :d separator...", "read $a $b; append $d"),
    "text-distance text-metric": ("measure :a :b :d", "read $a $b; append $d"),
    "indexsplit": (":c start end :d", "read $c; append $d"),
    "split": (":c delimiter :d :e", "read $c; append $d $e"),
    # Columns whose names follow from the arguments
    "split-email": (":c", "read $c; append ${c}_account ${c}_domain"),
    "split-url": (
        ":c",
        "read $c; append ${c}_protocol ${c}_authority ${c}_host ${c}_port ${c}_path ${c}_filename ${c}_query",
    ),
    "stemming": (":c", "read $c; append ${c}_porter"),
    "encode": ("method :c", "read $c; add ${c}_encode_$encoding"),
    "decode": ("method :c", "read $c; add ${c}_decode_$encoding"),
    "catalog-lookup": ("catalog :c", "read $c; append ${c}_${catalog_name}_description"),
    "parse-as-fixed-length": (":c widths, [padding...]", "read $c; append ${c}_$positions"),
    # Columns whose names depend on the data: # stands for a number, @ for a sheet's letters, * for any text
    "split-to-columns": (":c regex...", "read $c; open ${c}_#"),
    "parse-as-date": (":c [zone...]", "read $c; open ${c}_#"),
    "parse-as-csv": (":c [delimiter] [header]", "read $c; open ${headerless}_# ${headed}*"),
    "extract-regex-groups": (":c regex...", "read $c; open ${c}_#_#"),
    "table-lookup": (":c table", "read $c; open ${c}_*"),
    "flatten-record": (":cs,", "open-each $cs"),
    "parse-as-hl7": (":c [depth]", "read $c; open ${c}_hl7_*"),
    "parse-as-json": (":c [depth]", _PREFIXED + " $c"),
    "parse-xml-to-json": (":c [depth] [keep_strings]", _PREFIXED),
    "parse-as-log": (":c format...", "read $c; open *"),
    "invoke-http": ("url :cs, [headers...]", "read $cs; open *"),
    "parse-as-excel": (":c [sheet] [header]", "read $c; drop $c; prepend fwd bkd; open ${headed}* ${lettered}@"),
    "parse-as-avro": (":c schema form [version]", _WHOLE_ROW),
    "parse-as-avro-file": (":c", _WHOLE_ROW),
    "parse-as-protobuf": (":c schema record [version]", _WHOLE_ROW),
    # Variables
    "set-variable": ("variable exp", "declare $variable; read $exp; assign $variable"),
    "increment-variable": ("variable amount exp", "declare $variable; read $exp; count $variable"),
    # Rows
    "filter-row": ("exp [when]", _CONDITION),
    "send-to-error send-to-error-and-continue": ("exp [metric] [message]", _CONDITION),
    "fail": ("exp", _CONDITION),
    "filter-by-regex": ("match :c regex...", "read $c; filter"),
    "filter-empty-or-null": (":cs,", "read $cs; filter"),
    "validate-standard": (":c standard", "read $c; filter"),
}

_RETIRED = {
    "parse-as-xml": (":c", _MODIFY),
    "format-unix-timestamp": (":c format...", _MODIFY),
    "xpath xpath-array": (":c :d path...", _SET),
}

BUILT_IN = {name: Definition(*row) for names, row in _TABLE.items() for name in names.split()}
_BY_REGEX = Definition(":c regex...", "read $c; filter")

DEFINITIONS = {
    **BUILT_IN,
    **{name: Definition(*row) for names, row in _RETIRED.items() for name in names.split()},
    "set column": BUILT_IN["set-column"],
    "set columns": BUILT_IN["set-headers"],
    "set-columns": BUILT_IN["set-headers"],
    "filter-row-if-true": BUILT_IN["fail"],
    "filter-row-if-false": BUILT_IN["fail"],
    "filter-row-if-matched": _BY_REGEX,
    "filter-row-if-not-matched": _BY_REGEX,
    "filter-rows-on condition-true": BUILT_IN["fail"],
    "filter-rows-on condition-false": BUILT_IN["fail"],
    "filter-rows-on regex-match": _BY_REGEX,
    "filter-rows-on regex-not-match": _BY_REGEX,
    "filter-rows-on empty-or-null-columns": BUILT_IN["filter-empty-or-null"],
}
"""With the old grammar's spellings."""

BLANK_ENDS_LIST = frozenset({"drop", "keep", "flatten"})
"""Wrangler reads `drop a, b` as `drop a`."""

SHAPING_ARGUMENTS = frozenset({"case", "sed", "field", "method", "catalog", "widths", "header", "variable"})
"""Besides the columns, the arguments that decide which columns come out. A macro in any other changes no lineage."""

SECRET_ARGUMENTS = frozenset({"url", "headers"})
"""They may hold credentials, so they are neither shown nor sent."""
