"""Column lineage of CDAP Wrangler recipes and exported pipelines, worked out without data. Pure, with no I/O."""
