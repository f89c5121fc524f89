"""Bounds on one script. The counts give the same result on every machine; the clocks are the last resort."""

MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 100_000
MAX_NESTING = 100
MAX_QUOTING = 5
MAX_SYNTAX_NODES = 200_000
MAX_STEPS = 2_000_000
MAX_EDGES = 100_000
MAX_CALL_DEPTH = 10_000

CPU_SECONDS = 5.0
WALL_SECONDS = 60.0
MEMORY_BYTES = 1024 * 1024 * 1024

CACHE_BYTES = 8 * 1024 * 1024


class OverLimit(Exception):
    """The message names the limit."""


class Budget:
    """Counts the work of following columns, which a short text can make enormous."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverLimit(f"following its columns takes more than {MAX_STEPS:,} steps")
