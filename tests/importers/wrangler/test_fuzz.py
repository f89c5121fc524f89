"""Whatever the text, the answer is a lineage that a server accepts, or an error that names a line."""

import random
import re
from collections import Counter

import pytest

from graph_lineage.facets import FieldOperations
from graph_lineage.importers.wrangler.directives import DEFINITIONS
from graph_lineage.importers.wrangler.history import histories
from graph_lineage.importers.wrangler.recipes import plan_recipes
from graph_lineage.model.errors import BadInput

COLUMNS = ["a", "b", "B", "body", "body_1", "a_x", "straße"]
WORDS = ["true", "2,3", "','", "s/a/b/g", "s/(.)/$1$1/", "s/.*//", "y/ab/ba/", "upper", "${m}", "exp:{a + this}", "''"]
NOISE = [
    *":;,'\"{}()\\#$*%-/ \t\n\r\0\u2028é²",
    "exp:{",
    "prop:{",
    "${",
    "/*",
    "*/",
    "//",
    "if (a) {",
    "} else {",
    "s/",
]
LABELS = ["Read $1", "Add $2", "Modify all columns", "Add all columns minus $1", "Swap $1 $2", "Filter", "Drop $1"]
LABELS += ["Add all columns formatted %s_%d", "Read all columns formatted $1%s", "Rename $1 x", "Copy $2 $1", "Mask $1"]


def directive(chance):
    if chance.random() < 0.15:
        labels = "; ".join(chance.sample(LABELS, 3))
        return f"#labels mine: {labels}\n{chance.choice(['mine', 'other'])} :{chance.choice(COLUMNS)} b"
    name = chance.choice(sorted(DEFINITIONS))
    arguments = [
        chance.choice(["", ":"]) + chance.choice(COLUMNS) if ":" in parameter else chance.choice(WORDS)
        for parameter in DEFINITIONS[name].arguments.split()
    ]
    return " ".join([name, *arguments]) + chance.choice(["", ";"])


def damaged(chance, text):
    for _ in range(chance.choice([0, 0, 1, 2, 6])):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(["", *NOISE]) + text[at + chance.choice([0, 1, 5]) :]
    return text


def outcome(chance):
    recipe = damaged(chance, "\n".join(directive(chance) for _ in range(chance.randint(1, 7))))
    inputs, outputs = chance.choice([None, chance.sample(COLUMNS, 4)]), chance.sample(COLUMNS, 3)
    try:
        plan = plan_recipes({"recipe": recipe}, outputs, inputs)
    except BadInput as error:
        line = re.fullmatch(r"recipe: line (\d+): \S.*", str(error))
        assert line and int(line[1]) <= len(re.split("\r\n?|\n", recipe)), (recipe, error)
        return "error"
    operations = plan.operations()
    [columns] = histories(plan, operations).values()
    assert list(columns) == outputs, recipe
    assert inputs is None or {it.column for found in columns.values() for it in found.sources} <= set(inputs), recipe
    FieldOperations(operations).facet()
    return "result"


@pytest.mark.parametrize("seed", range(4))
def test_only_results_or_clear_errors(seed):
    chance = random.Random(seed)
    outcomes = Counter(outcome(chance) for _ in range(500))
    assert min(outcomes["result"], outcomes["error"]) > 100
