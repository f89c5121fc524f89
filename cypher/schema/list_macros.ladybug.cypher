// A macro has no IF NOT EXISTS.
CALL show_macros() RETURN name
