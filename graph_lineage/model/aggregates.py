"""SQL's aggregate functions, by the lower-case name that an `AGGREGATION` has as its description."""


def _names(text: str) -> frozenset[str]:
    """Without underscores, since Spark, BigQuery and ClickHouse spell one function in three ways."""
    return frozenset(text.replace("_", "").split())


_HIDING = _names(
    """approx_count_distinct approx_distinct average avg avg_if corr count count_big count_distinct count_if covar_pop
    covar_samp kurtosis mean regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
    skewness std stddev stddev_pop stddev_samp stdev stdevp sum sum_distinct sum_if try_avg try_sum uniq uniq_exact var
    var_pop var_samp variance variance_pop variance_samp"""
)
_RETURNING = _names(
    """any any_value approx_percentile approx_quantile approx_quantiles approx_top_count approx_top_k arbitrary arg_max
    arg_min array_agg array_concat_agg array_union_agg array_unique_agg collect collect_list collect_set first
    first_value group_array group_concat histogram json_agg json_array_agg json_group_array json_group_object
    json_object_agg jsonb_agg jsonb_object_agg lag last last_value lead list list_agg map_agg max max_by median min
    min_by mode nth_value object_agg percentile percentile_approx percentile_cont percentile_disc quantile quantile_cont
    quantile_disc string_agg xml_agg"""
)


def hides_values(name: str) -> bool:
    """Whether it is known to give a figure about the values, and none of the values."""
    return name.replace("_", "") in _HIDING


def returns_values(name: str) -> bool:
    return name.replace("_", "") in _RETURNING
