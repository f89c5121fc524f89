{# DuckDB has no GRANT, and dbt-duckdb 1.7 would send one. #}
{% macro duckdb__apply_grants(relation, grant_config, should_revoke) %}{% endmacro %}
