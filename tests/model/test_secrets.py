import subprocess
import sys

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_lineage.model.secrets import may_hold_secret, redact_json, redact_sql, redact_text
from tests.sql.test_script import edges
from tests.support import secret_forms as forms


@pytest.mark.parametrize(
    "template",
    [
        "postgres://app:{}@pg.prod:5432/shop",
        "redis://:{}@cache:6379",
        "snowflake://me@corp.example:{}@account/db",
        "could not reach mysql://root:{}@db/x, giving up",
        "kafka://a:9092,kafka://u:{}@b:9092",
        "mongodb://u:{0}@a,mongodb://u:{0}@b",
        "jdbc:postgresql://pg:5432/shop?user=app&password={}&ssl=true",
        "jdbc:sqlserver://db;user=sa;Password={};encrypt=true",
        "jdbc:db2://db:50000/shop:password={};",
        "jdbc:oracle:thin:scott/{}@db:1521/shop",
        "host=pg dbname=shop password={} user=app",
        "host=pg password='{}' user=app",
        "Driver=x;PWD={};UID=me",
        "https://store.example/c?sv=1&sig={}",
        "https://api.example/v1?access_token={}",
        "--conf spark.hadoop.fs.s3a.secret.key={} --verbose",
        '{{"user": "app", "password": "{}"}}',
        "ATTACH 'host=pg password={}' AS shop",
        "CREATE SECRET s (TYPE s3, KEY_ID 'id', SECRET '{}')",
        "CREATE USER app IDENTIFIED BY '{}'",
        "Authorization: Bearer {}",
    ],
)
def test_a_password_is_hidden_and_the_rest_is_kept(template):
    hidden = template.format("***")
    assert redact_text(template.format("hunter2")) == hidden
    assert redact_text(hidden) == hidden
    assert may_hold_secret(orjson.dumps(template.format("hunter2")))


@pytest.mark.parametrize("password", ["p@ss", "a/b+c", "12345", "a:b", "a%40b", "x#y?z", "é;ü", "it's"])
def test_a_password_in_a_uri_need_not_be_escaped(password):
    assert redact_text(f"postgres://app:{password}@pg:5432/a@b") == "postgres://app:***@pg:5432/a@b"


def test_braces_quote_an_odbc_password():
    assert redact_text("PWD={a;b}}c};UID=me") == "PWD=***;UID=me"


@pytest.mark.parametrize(
    "text",
    [
        "postgres://pg.prod:5432",
        "abfss://container@account.dfs.core.windows.net/path",
        "https://host:8443/users/me@corp.example",
        "s3://lake/prices/token=eth/day=1",
        "UPDATE users SET password=md5(plain) FROM s WHERE s.token=users.token",
        "SELECT 'password' AS kind, 'x' AS token FROM t",
        "customers.password",
        "VALUES ('pg://db:5432','me@corp.example')",
        "bypass=true",
        "a.token = b.token",
        "password = md5(plain)",
        "arn:aws:secretsmanager:eu-west-1:1:secret:sales",
        'column "password" does not exist',
        "Unexpected token '}' at line 1",
        "Could not refresh the token: timed out",
        "psql --no-password --host db",
    ],
)
def test_text_without_a_secret_is_untouched(text):
    assert redact_text(text) == text


def test_values_under_secret_keys_are_hidden():
    def facets(secret):
        return {
            "connection": {"user": "app", "Password": secret, "clientSecret": secret, "max_tokens": 5, "token": None},
            "vault": {"credentials": {"a": [secret]}, "uri": f"pg://u:{secret}@h"},
            "spark_properties": {"properties": {"spark.hadoop.fs.s3a.secret.key": secret}},
            "pairs": [["db.password", secret], ["db.user", "app"]],
            "environmentVariables": [{"name": "DB_PASSWORD", "value": secret}, {"name": "HOME", "value": "/home"}],
            "tags": [{"key": "api_key", "value": secret}],
        }

    assert redact_json(facets("hunter2")) == facets("***")


def test_a_column_or_role_that_is_named_like_a_secret_is_kept():
    facets = {
        "schema": {"fields": [{"name": "password", "type": "text"}]},
        "columnLineage": {"fields": {"token": {"inputFields": [{"namespace": "n", "name": "t", "field": "secret"}]}}},
        "dataQualityMetrics": {"columnMetrics": {"password": {"nullCount": 3}}},
        "tags": {
            "tags": [
                {"key": "secret", "value": "high", "field": "password"},
                {"key": "acl.role.top_secret", "value": "select"},
            ]
        },
    }
    assert redact_json(facets) == facets


def leaks(value):
    return any(half in str(value) for half in forms.HALVES)


def test_every_form_is_hidden_once_and_for_all():
    facets = [{"sql": {"query": each}} for each in forms.SQL]
    quoted = [f"the driver's error: {each}" for each in forms.SQL]
    encoded = [orjson.dumps(each).decode() for each in forms.VALUES]
    for value in (*facets, *forms.SQL, *quoted, *forms.TEXT, *forms.VALUES, *encoded):
        hidden = redact_json(value)
        assert leaks(value) and not leaks(hidden), hidden
        assert redact_json(hidden) == hidden and may_hold_secret(orjson.dumps(value))


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("", "insert into t select a.password, b.token from a join b on a.token=b.secret where a.pwd = '{}'"),
        ("", 'insert into t select password "pw", x "token" from a where password = "x" and token != \'{}\''),
        ("", "update t set password = a.secret, token = \"api_key\" from a where a.x = 'pwd={}' -- it's"),
        ("", "{{# it's #}} create table t as select token secret from a password where token = '{}'"),
        ("", "create user u identified by '{0}'; insert into t select x from a /* password: {0}*/ where y"),
        ("duckdb", "attach 'password=''{}''' as p; create table t as from a where token = x"),
        ("postgres", "insert into t select pgp_sym_decrypt(password, $k${}$k$) as token from a"),
        ("mysql", "# it's\ninsert into t select password 'alias', `token` from a where secret = \"{}\" # isn't"),
        ("tsql", "select [it's], password = secret into t from a where [token] = N'{}'"),
        ("bigquery", "insert into t select struct(x as token) as s from a where password = r'''{}'''"),
        ("spark", "set fs.s3a.secret.key='{}'; insert into t select token from a where x = 'it\\'s' and token = y"),
        ("snowflake", "// it's\ninsert into t select x:token as y from a where secret = '{}'"),
    ],
)
def test_only_the_secret_changes_in_sql_and_its_lineage_stays(dialect, sql):
    sent, hidden = sql.format("hunter2"), sql.format("***")
    assert redact_sql(sent, dialect) == hidden
    assert edges(hidden, dialect=dialect) == edges(sent, dialect=dialect) != set()


def test_sql_that_is_too_large_for_the_tokenizer_is_hidden_by_pattern():
    assert redact_sql("create user u password 'hunter2'" + "(" * 300_001).startswith("create user u password '***'(")


def test_sql_without_a_sign_of_a_secret_does_not_load_the_tokenizer():
    program = (
        "import sys; from graph_lineage.model.secrets import redact_sql;"
        "redact_sql('select order_key, design, passenger, token_count, @day from t');"
        "sys.exit('sqlglot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


PIECES = ["pg://", "u", ":", "@", "/", "password", "token", "=", "'", '"', ";", " ", "select ", "{", "}", "1"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_hiding_twice_changes_nothing_more(text):
    assert redact_text(redact_text(text)) == redact_text(text)


NAMES = [
    *("Password", "passwd", "pwd", "secret", "to\u212aen", "credentials", "Authorization", "Cookie", "jaas.config"),
    *("api", "access", "account", "private", "encryption", "Key", "order", "sig", "sas", "_", ".", "-", "=x"),
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(NAMES), max_size=4).map("".join))
def test_the_quick_look_misses_nothing(name):
    for value in ({name: "x"}, {"key": name, "value": "x"}, [f"{name}=x"]):
        assert may_hold_secret(orjson.dumps(value)) or redact_json(value) == value


def test_the_quick_look_passes_ordinary_facets():
    assert not may_hold_secret(b'{"tags":[{"key":"acl.role.analyst","value":"visible","field":"order_key"}]}')
