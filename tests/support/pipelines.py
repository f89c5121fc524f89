"""Recipes and exported CDAP pipelines, for tests. Lists of columns are written as words."""

import json
from itertools import pairwise

from graph_lineage.importers.wrangler.history import histories
from graph_lineage.importers.wrangler.labels import read_declarations
from graph_lineage.importers.wrangler.recipes import plan_recipes


def words(columns):
    return columns.split() if isinstance(columns, str) else columns


def history(recipe, outputs, inputs=None, labels=""):
    recipes = recipe if isinstance(recipe, dict) else {"recipe": recipe}
    plan = plan_recipes(recipes, words(outputs), words(inputs), read_declarations(labels))
    [columns] = histories(plan, plan.operations()).values()
    return columns


def sources(*arguments, **details):
    """Each column's sources as words, followed by ~ if they are approximate."""
    return {name: summary(found) for name, found in history(*arguments, **details).items()}


def summary(found, spell=lambda source: source.column):
    return " ".join([*map(spell, found.sources), *"~" * found.approximate])


def schema(columns):
    fields = [{"name": name, "type": ["string", "null"]} for name in words(columns)]
    return json.dumps({"type": "record", "name": "etlSchemaBody", "fields": fields})


def stage(name, plugin, kind="transform", columns=None, **properties):
    output = {"outputSchema": [{"name": "etlSchemaBody", "schema": schema(columns)}]} if columns else {}
    return {"name": name, "plugin": {"name": plugin, "type": kind, "properties": properties}, **output}


def source(name, columns=None, **properties):
    return stage(name, "File", "batchsource", columns, **properties)


def sink(name, columns=None, **properties):
    return stage(name, "Table", "batchsink", columns, **properties)


def export(*stages, connections=None):
    """Without connections (`"a>b b>c"`), the stages stand in a row."""
    names = [it["name"] for it in stages]
    pairs = pairwise(names) if connections is None else (link.split(">") for link in connections.split())
    config = {"stages": list(stages), "connections": [{"from": a, "to": b} for a, b in pairs]}
    return json.dumps({"name": "people", "artifact": {"name": "cdap-data-pipeline"}, "config": config}, indent=1)
