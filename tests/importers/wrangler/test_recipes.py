import pytest

from graph_lineage.importers.wrangler.expressions import read_expression
from graph_lineage.importers.wrangler.recipes import plan_recipes
from graph_lineage.model.errors import BadInput, TooLarge
from tests.support.pipelines import history, sources


def test_the_history_lists_directives_in_order():
    recipe = "trim :b\nrename :a :x\nuppercase :c\nmerge :x :b :y ' '\nhash :y 'MD5'"
    touches = history(recipe, "y c")["y"].touches
    assert [(it.step.line, it.step.action) for it in touches] == [(1, "trim"), (2, "rename"), (4, "merge"), (5, "hash")]


def test_stages_compose():
    stages = {"one": "parse-as-json :body\nset-variable v exp:{secret}", "two": "merge body_id v x -\nrename x key"}
    assert sources(stages, "key", "body secret v") == {"key": "body v ~"}
    assert [it.step.stage for it in history(stages, "key")["key"].touches] == ["one", "two", "two"]


@pytest.mark.parametrize(
    ("recipe", "inputs", "expected"),
    [
        ("frobnicate :a", "a b", {"a": "a b ~", "b": "a b ~", "new": "a b ~"}),
        ("frobnicate :a", None, {"b": "a b ~"}),
        ("frobnicate\ndrop a", "a b", {"a": ""}),
        ("${recipe}", "a b", {"a": "a b ~"}),
        ("rename ${from} x", "a b", {"x": "a b ~"}),
        ("set-column :x exp:{ a + ${more} }", "a b", {"x": "a b ~", "a": "a"}),
        ("fill-null-or-empty :a '${default}'\nset-column x a + '${text}'", "a b", {"a": "a", "x": "a"}),
        ("columns-replace s/\\p{Upper}/x/g", "a b", {"a": "a b ~"}),
        ("parse-as-csv body ,\ndrop body\nset columns n,x,y", "offset body", {"n": "offset", "y": "body ~"}),
        ("set columns x,y", None, {"x": "* ~"}),
        ("trim a\ntrim b\nset columns x,y", None, {"x": "a b ~"}),
        ("parse-as-json body\ncolumns-replace s/^body_//\ncleanse-column-names", "body n", {"id": "body ~", "n": "n"}),
        ("parse-as-json body\ncolumns-replace s/$/_raw/", "body", {"body_id_raw": "body ~"}),
        ("parse-as-json a\nparse-as-csv b , true", "a b", {"a_x": "a ~", "x": "b ~"}),
        ("parse-as-json a\ndrop a_x", "a", {"a_x": "", "a_y": "a ~"}),
        ("drop secret\nwrite-as-csv line", None, {"line": "later ~", "later": "later", "secret": ""}),
        ("if (a > 1) { rename a x; } else { copy b x }", "a b", {"x": "b ~"}),
    ],
)
def test_what_cannot_be_known_is_read_cautiously(recipe, inputs, expected):
    assert sources(recipe, list(expected), inputs) == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("Read a; Read b; Add x; Read c; Add y", {"x": "a b", "y": "c", "a": "a"}),
        ("Read $1, Modify $2", {"b": "a b", "c": "c"}),
        ("Swap $1 $2; Drop c", {"a": "b", "c": ""}),
        ("Rename $1 ${1}_old; Copy $2 x", {"a_old": "a", "x": "b"}),
        ("Read all columns minus $1; Add x", {"x": "b c"}),
        ("Read $1; Modify all columns minus c", {"b": "a b", "c": "c"}),
        ("Read $1; Add all columns formatted %s_%d", {"a_1": "a ~", "a_x": "", "b": "b"}),
        ("Read $1; Add all columns minus $2", {"x": "a ~", "b": "b", "c": "a ~"}),
        ("Read $3; Add x", {"x": "c"}),
    ],
)
def test_labels_describe_a_custom_directive(labels, expected):
    recipe = "#pragma load-directives mine;\nmine :a :b exp:{c * 2}"
    assert sources(recipe, list(expected), "a b c", labels=f"# ours\nmine: {labels}") == expected
    assert sources(f"#labels mine: {labels}\n{recipe}", list(expected), "a b c") == expected


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("mine Read a", "line 1: write a directive's labels like"),
        ("\nmine: Touch a", "line 2: 'Touch' is not a label"),
        ("mine: Drop all columns", "Drop must list its columns by name"),
        ("mine: Swap a", "Swap takes two columns"),
        ("mine: Add $name", "they are called"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(BadInput, match=message):
        history("mine", "a", labels=labels)


def test_comments_and_both_grammars_in_one_recipe():
    recipe = (
        "\ufeff#pragma version 2.0; TRIM a\r\n-- drop a\r\n/* drop a;\r\n drop b; */ rename :a x; // drop b\r\n"
        "set-column :y exp:{\r\n  if (x) { '}' } else { b }\r\n}; rename b 'two words'"
    )
    assert sources(recipe, ["y", "two words"], "a b") == {"y": "a b", "two words": "b"}


def test_an_empty_recipe_says_so():
    assert "has no directives" in next(iter(plan_recipes({"recipe": ""}, ["a"]).notes)).message


def test_a_blank_ends_the_list_of_drop():
    assert sources("drop a, b", "a b", "a b") == {"a": "", "b": "b"}


def test_credentials_in_a_directive_are_not_kept():
    [touch] = history("invoke-http 'https://u:pw@h/?key=1' :a 'Authorization=pw'", "x", "a")["x"].touches
    assert touch.step.description == "invoke-http '...' :a '...'"


@pytest.mark.parametrize(
    ("expression", "names"),
    [
        ("a.b + c['d'] + \"e\" + 1e5 + 0x1F", "a c"),
        ("string:length(string) + math:abs(x) + size(y)", "string x y"),
        ("ok ? total : abs(x)", "ok total x"),
        ("ok ? total:abs(x)", "ok total x"),
        ("ok ? mine:first(x) : dq:isnull(y)", "ok x y"),
        ("var t = a; for (item : list) { t = t + item }; t", "a list"),
        ("a eq null or not empty b and ctx.nowmillis gt größe // c", "a b größe"),
        ("a ?: b", "a b"),
    ],
)
def test_expressions_read_their_free_names(expression, names):
    assert read_expression(expression).names == tuple(names.split())


def test_this_is_the_whole_row():
    assert sources("set-column x json:stringify(this)", "x", "a b") == {"x": "a b"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("rename :a", "rename lacks a column"),
        ("uppercase :a :b", "unexpected ':b' after uppercase"),
        ("set-column :x exp:{ a + (b", "a { is never closed"),
        ("set-column :x", "set-column lacks an expression"),
        ("fill-null-or-empty :a 'oops", "a quote .* is never closed"),
        ("set-column x a + 'oops", "a quote .* is never closed"),
        ("merge :a :b :c;", "merge lacks an argument"),
        ("/* trim a", "this comment is never closed"),
        ("if (a) { trim a", "this block is never closed"),
        (":a trim", "expected the name of a directive"),
        ("set colour a", "set must be followed by one of column, columns"),
        ("columns-replace a", "columns-replace needs a script"),
        ("parse-as-fixed-length a wide", "parse-as-fixed-length needs widths"),
        ("rename a B", "rename would fail, because the column 'b' exists"),
        ("copy a b", "copy would fail"),
    ],
)
def test_a_mistake_names_its_line(mistake, message):
    with pytest.raises(BadInput, match=f"^recipe: line 3: {message}"):
        history(f"trim a\n\n{mistake}\ntrim b", "a", "a b")


@pytest.mark.parametrize(
    ("recipe", "inputs", "message"),
    [
        ("#" * 1_000_001, None, "1,000,000 characters"),
        ("trim a\n" * 5_001, None, "5,000 directives"),
        ("", [f"c{n}" for n in range(5_001)], "5,000 columns"),
    ],
    ids=["characters", "directives", "columns"],
)
def test_limits(recipe, inputs, message):
    with pytest.raises(TooLarge, match=message):
        history(recipe, "a", inputs)
