"""SQL's aggregate functions, by the lower-case name that an `AGGREGATION` has as its description."""

HIDING = frozenset(
    {"approx_count_distinct", "count", "count_big", "count_if", "sum", "avg", "mean"}
    | {"stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp", "skewness", "kurtosis"}
    | {"corr", "covar_pop", "covar_samp"}
)
"""Those that give a figure about the values, and none of the values."""
