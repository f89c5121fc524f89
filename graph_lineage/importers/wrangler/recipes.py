"""Takes a row through a recipe."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from graph_lineage.importers.wrangler.directives import DEFINITIONS
from graph_lineage.importers.wrangler.effects import Effects, Variables
from graph_lineage.importers.wrangler.labels import CustomLabels, parse_labels
from graph_lineage.importers.wrangler.plan import Plan, Step
from graph_lineage.importers.wrangler.row import Row
from graph_lineage.importers.wrangler.syntax import MACRO, Directive, parse_recipe
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operations import Endpoint

_INPUT = DatasetName("", "input")
_OUTPUT = DatasetName("", "output")


def plan_recipes(
    recipes: Mapping[str, str],
    output_columns: Sequence[str],
    input_columns: Sequence[str] | None = None,
    labels: CustomLabels | None = None,
    *,
    source: DatasetName = _INPUT,
    destination: DatasetName = _OUTPUT,
) -> Plan:
    """Recipes by the names of their stages, each feeding the next."""
    plan = Plan()
    row = Row.read(plan, Step("source", "read", f"Read {source.name}"), Endpoint(source), input_columns)
    for stage, text in recipes.items():
        with located(stage):
            run_recipe(row, stage, text, labels or {})
    row.select(Step("sink", "schema", "Apply the output schema"), output_columns)
    row.write(Step("sink", "write", f"Write {destination.name}"), Endpoint(destination))
    return plan


def run_recipe(row: Row, stage: str, text: str, labels: CustomLabels) -> None:
    recipe = parse_recipe(text)
    if not recipe.directives:
        row.plan.note(Step(stage, ""), "the recipe has no directives, so every column passes through")
    custom = labels | recipe.labels
    variables: Variables = {}
    for directive in recipe.directives:
        with located(f"line {directive.line}"):
            _run(row, stage, directive, custom, variables)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Says where a mistake was."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{place}: {error}") from None


def _run(row: Row, stage: str, directive: Directive, custom: CustomLabels, variables: Variables) -> None:
    name, arguments = directive.name, directive.arguments
    step = Step(stage, "macro" if name == MACRO else name, directive.text, directive.line, directive.conditional)
    if directive.conditional:
        row.plan.note(step, "conditions are not evaluated, so this directive counts as run")
    if arguments.ignored:
        row.plan.note(step, f"a blank ends the list, so Wrangler ignores {arguments.ignored!r}")
    if name == MACRO or (arguments.hidden_by_macro and (name in DEFINITIONS or name in custom)):
        row.plan.note(step, "a macro hides what this does, so every column may come from every column")
        row.blur(step)
    elif name in DEFINITIONS:
        Effects(row, step, arguments.values, variables).apply(parse_labels(DEFINITIONS[name].labels))
    elif name in custom:
        Effects(row, step, arguments.values, variables).apply(custom[name])
    else:
        row.plan.note(step, f"{name} is unknown and has no labels, so every column may come from every column")
        for column in arguments.columns:
            row.find(column)
        row.blur(step)
