"""One example of every directive, on the row `a b c`."""

import json
from pathlib import Path

import pytest

from graph_lineage.importers.wrangler.directives import BUILT_IN, DEFINITIONS
from graph_lineage.importers.wrangler.syntax import parse_recipe
from tests.support.pipelines import history, sources

CASES = Path(__file__).parents[3].parent / "shared/reference/wrangler-cases.json"

MODIFY_A = """
uppercase :a | lowercase a | titlecase :a | trim :a | ltrim :a | rtrim :a | url-encode :a | url-decode :a
mask-shuffle :a | timestamp-to-datetime :a | format-date a MM/dd/yyyy HH:mm | format-datetime :a 'y'
parse-as-simple-date a yyyy-MM-dd | parse-as-datetime :a "yyyy-MM-dd'T'HH" | parse-timestamp :a 'seconds'
datetime-to-timestamp :a | set-charset a utf-8 | hash :a 'SHA-256' true | mask-number a xx##
set-type :a decimal 2 'HALF_UP' prop:{precision=5} | fill-null-or-empty a not known | find-and-replace a,b s/x y/z/g
flatten a,b | split-to-rows a \\n | parse-as-xml a | format-unix-timestamp a yyyy
"""
FILTER_BY_B = """
filter-row exp:{b > 1} true | filter-by-regex if-matched :b 'a' | filter-empty-or-null :b | fail b == 'a'
send-to-error exp:{b < 0} negative 'a is bad' | send-to-error-and-continue exp:{empty(b)} | send-to-error b < 0
validate-standard :b hl7-fhir-r4 | filter-row-if-true b > 1 | filter-row-if-false b > 1 | filter-row-if-matched b a.*
filter-row-if-not-matched b a | filter-rows-on condition-true b | filter-rows-on condition-false !b
filter-rows-on regex-match b ^a$ | filter-rows-on regex-not-match b a | filter-rows-on empty-or-null-columns b
"""
D_FROM_A = """
copy a d | set-column :d exp:{a + 1} | set column d a + 1 | cut-character a d 1-3 | json-path a d $.b[0]
quantize :a :d 0:9='low',10:99='high' | parse-as-currency :a :d 'en_US' | format-as-currency :a :d | diff-date a now d
indexsplit a 1 2 d | xpath a d /b/c | xpath-array a d //b | set-variable v exp:{a}; set-column :d exp:{v}
"""
D_FROM_A_AND_B = """
diff-date a b d | create-record :d :a,:b | write-as-json-object d a, b | merge a b d , | merge :a :b :d ';';
merge a b d ;; | merge a b d ; | text-distance block a b d | text-metric 'cosine' :a :b :d
"""
OTHERS = {
    "drop :a,:b": {"a": "", "b": "", "c": "c"},
    "keep a,B": {"a": "a", "b": "", "c": ""},
    "rename A d": {"a": "", "d": "a"},
    "swap a b": {"a": "b", "b": "a"},
    "copy a b true": {"b": "a"},
    "set-headers :b,:x": {"b": "a", "x": "b", "c": "c"},
    "set columns x, y": {"x": "a", "y": "b"},
    "set-columns x,y": {"x": "a", "y": "b"},
    "change-column-case upper; keep A": {"A": "a"},
    "rename a X.y; cleanse-column-names": {"x_y": "a"},
    "columns-replace s/^([AB])$/in_$1/gI": {"in_a": "a", "in_b": "b", "c": "c"},
    "data-model-map-column 'http://m' 'omop' 1 'person' 'd' :a": {"d": "a", "a": ""},
    "fill-null-or-empty :d 'none'": {"d": ""},
    "set-record-delim a , 10": {"a": "a", "b": ""},
    "generate-uuid a": {"a": ""},
    "current-datetime :a 'UTC'": {"a": ""},
    "write-as-json-map a": {"a": "a b c"},
    "write-as-csv d; write-as-csv a": {"d": "a b c", "a": "a"},
    "split a ; d e": {"d": "a", "e": "a"},
    "split-email a": {"a_account": "a", "a_domain": "a"},
    "split-url a": {"a_protocol": "a", "a_filename": "a", "a_query": "a", "a_other": ""},
    "stemming a": {"a_porter": "a"},
    "encode BASE32 a; decode hex b": {"a_encode_base32": "a", "b_decode_hex": "b"},
    "catalog-lookup ICD-10-2017 a": {"a_icd_10_2017_description": "a"},
    "parse-as-fixed-length a 2,4 '#'": {"a_1": "a", "a_2": "a", "a_3": ""},
    "split-to-columns a ;;": {"a_7": "a ~", "a_x": "", "a": "a"},
    "parse-as-date a US/Eastern": {"a_1": "a ~"},
    "parse-as-csv a ; false": {"a_1": "a ~", "name": ""},
    "parse-as-csv :a '\\t' true": {"name": "a ~", "b": "b"},
    "extract-regex-groups a (x)(y)": {"a_1_2": "a ~", "a_1": ""},
    "table-lookup a people": {"a_city": "a ~"},
    "flatten-record :a,:b": {"a_x": "a ~", "b_x": "b ~"},
    "parse-as-hl7 a": {"a_hl7_MSH_9": "a ~", "a_x": ""},
    "parse-as-json a 2": {"a_x_y": "a ~", "a": "a ~"},
    "parse-xml-to-json :a 1 true": {"a_x": "a ~", "a": ""},
    'parse-as-log a %h %l "%r"': {"host": "a ~", "a": "a"},
    "invoke-http http://x/y a,b X-Key=1": {"reply": "a b ~"},
    "parse-as-excel :a '0'": {"fwd": "a", "AB": "a ~", "name": "", "b": "b"},
    "parse-as-excel :a '0' true": {"name": "a ~"},
    "parse-as-avro a people json": {"x": "a ~", "b": "a ~"},
    "parse-as-avro-file a": {"c": "a ~"},
    "parse-as-protobuf a people Person 2": {"x": "a ~"},
    "increment-variable n 1 a > 0\nset-column d n + b": {"d": "b"},
}


def examples(text):
    return [example.strip() for line in text.strip().splitlines() for example in line.split(" | ")]


def test_every_directive_has_an_example():
    recipes = [*examples(MODIFY_A + FILTER_BY_B.lstrip() + D_FROM_A.lstrip() + D_FROM_A_AND_B.lstrip()), *OTHERS]
    assert {it.name for recipe in recipes for it in parse_recipe(recipe).directives} == set(DEFINITIONS)
    assert len(BUILT_IN) == 84


@pytest.mark.parametrize("recipe", examples(MODIFY_A))
def test_modifying_joins_the_history(recipe):
    found = history(recipe, "a c", "a b c")
    assert sources(recipe, "a c", "a b c") == {"a": "a", "c": "c"}
    assert [[touch.step.description for touch in it.touches] for it in found.values()] == [[recipe], []]


@pytest.mark.parametrize("recipe", examples(FILTER_BY_B))
def test_filters_feed_no_value(recipe):
    found = history(recipe, "c", "a b c")["c"]
    assert ([it.column for it in found.sources], [it.column for it in found.indirect_sources]) == (["c"], ["b"])


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [(recipe, "a") for recipe in examples(D_FROM_A)] + [(recipe, "a b") for recipe in examples(D_FROM_A_AND_B)],
)
def test_new_columns(recipe, expected):
    assert sources(recipe, "a d", "a b c") == sources(recipe, "a d") == {"a": "a", "d": expected}


@pytest.mark.parametrize(("recipe", "expected"), OTHERS.items())
def test_the_others(recipe, expected):
    assert sources(recipe, list(expected), "a b c") == expected


@pytest.mark.skipif(not CASES.exists(), reason="the worked cases are kept outside the repository")
def test_the_worked_cases():
    cases = json.loads(CASES.read_text())
    assert len(cases) >= 10
    for case in cases:
        found = history("\n".join(case["recipe"]), case["outputs"], case["inputs"])
        assert {name: [it.column for it in found[name].sources] for name in found} == case["expected"], case["name"]
