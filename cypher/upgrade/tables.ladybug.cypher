// A new file has no tables, and a statement that names one would fail.
CALL show_tables()
RETURN name
