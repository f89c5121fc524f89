"""A dbt project, from the files that dbt leaves in its target folder."""
