"""The questions that users ask, as typed functions over a read session."""
