"""Reads the system catalogs in one read-only transaction. Any role that can connect may do so."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg
from psycopg import errors

from graph_lineage.importers.postgres.address import Address
from graph_lineage.importers.postgres.catalog import (
    Catalog,
    Column,
    Definition,
    Function,
    Kind,
    Policy,
    Read,
    Relation,
    Role,
    Schema,
)
from graph_lineage.importers.postgres.view_reads import reads_of
from graph_lineage.model.errors import BadInput, Unavailable
from graph_lineage.util.text import printable

Connection = psycopg.Connection[tuple[Any, ...]]
Progress = Callable[[Sequence[Relation]], Iterable[Relation]]

OLDEST_RELEASE = 12
_RETRIES = 2
_REFUSED = re.compile(
    r"authentication failed|no password|does not exist|not permitted|permission denied|pg_hba|invalid"
)
"""A failure to connect has no SQLSTATE. These will not pass by themselves."""

# With an empty search path, every name in a definition has its schema, and no user's function can stand in for ours.
_SETTINGS = """
SELECT pg_catalog.set_config('search_path', '', true),
       pg_catalog.set_config('quote_all_identifiers', 'off', true),
       pg_catalog.set_config('standard_conforming_strings', 'on', true),
       pg_catalog.set_config('jit', 'off', true)
"""
_LOCK_TIMEOUT = "SELECT set_config('lock_timeout', '30s', true) WHERE current_setting('lock_timeout') = '0'"

# pg_has_role knows the rules of each release: NOINHERIT, WITH INHERIT on a grant, and pg_database_owner.
_ROLES = """
WITH groups AS MATERIALIZED (
  SELECT roleid FROM pg_auth_members UNION SELECT oid FROM pg_roles WHERE rolname = 'pg_database_owner'
)
SELECT oid, rolname, rolsuper, rolbypassrls, ARRAY(SELECT roleid FROM groups WHERE pg_has_role(oid, roleid, 'USAGE'))
FROM pg_roles
"""
_ACL = """(
  SELECT coalesce(json_object_agg(lower(privilege_type), grantees), '{{}}')
  FROM (
    SELECT privilege_type, array_agg(grantee::bigint) AS grantees FROM aclexplode(nullif({}, '{{}}')) GROUP BY 1
  ) AS granted
)"""
_SCHEMAS = f"""SELECT oid, nspname, {_ACL.format("coalesce(nspacl, acldefault('n', nspowner))")} FROM pg_namespace"""
_RELATIONS = f"""
SELECT c.oid, relnamespace, relname, relkind, relowner, {_ACL.format("coalesce(relacl, acldefault('r', relowner))")},
       description, relispartition, ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno),
       relrowsecurity, relforcerowsecurity,
       true IN (SELECT option_value::bool FROM pg_options_to_table(reloptions) WHERE option_name = 'security_invoker')
FROM pg_class c
LEFT JOIN pg_description ON objoid = c.oid AND classoid = 'pg_class'::regclass AND objsubid = 0
WHERE relkind::text = ANY(%s) AND relpersistence <> 't'
"""
_COLUMNS = f"""
SELECT attrelid, attnum, attname, format_type(atttypid, atttypmod), description, {_ACL.format("attacl")}
FROM pg_attribute
JOIN pg_class c ON c.oid = attrelid
LEFT JOIN pg_description ON objoid = attrelid AND classoid = 'pg_class'::regclass AND objsubid = attnum
WHERE relkind::text = ANY(%s) AND relpersistence <> 't' AND attnum > 0 AND NOT attisdropped
ORDER BY attrelid, attnum
"""
_POLICIES = """
SELECT polrelid, polroles, polpermissive,
       CASE WHEN starts_with(polqual::text, '{CONST ') THEN pg_get_expr(polqual, 0) = 'true' ELSE false END
FROM pg_policy
WHERE polcmd IN ('r', '*') AND polqual IS NOT NULL
"""
# An immutable function reads no table. Nor, as a rule, does an extension's, unless it returns rows as dblink does.
_FUNCTIONS = """
WITH extended AS (SELECT classid, objid FROM pg_depend WHERE deptype = 'e')
SELECT DISTINCT ev_class, nspname, proname
FROM pg_rewrite r
JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_proc'::regclass
JOIN pg_proc p ON p.oid = refobjid
JOIN pg_namespace n ON n.oid = pronamespace
WHERE ev_type = '1' AND provolatile <> 'i' AND prokind = 'f'
  AND (proretset OR ('pg_proc'::regclass, p.oid) NOT IN (TABLE extended))
  AND ('pg_class'::regclass, ev_class) NOT IN (TABLE extended)
ORDER BY 1, 2, 3
"""
_DEFINITION = "SELECT pg_get_viewdef(ev_class), ev_action::text FROM pg_rewrite WHERE ev_class = %s AND ev_type = '1'"


class Found(NamedTuple):
    namespace: str
    catalog: Catalog


class _ViewDropped(Unavailable):
    pass


_SIGNS_OF_A_DROP = (_ViewDropped, errors.InternalError_, errors.UndefinedObject, errors.UndefinedTable)
"""PostgreSQL's functions see what was dropped after the transaction began, though its queries do not."""


def read_database(address: Address, progress: Progress = iter) -> Found:
    """No error is chained, since libpq's own may quote the password."""
    try:
        with psycopg.connect(**address.parameters, prepare_threshold=None) as connection:
            return Found(address.namespace(connection.info), _read_consistently(connection, progress))
    except psycopg.Error as error:
        cause = address.cause(error)
        lasting = not isinstance(error, psycopg.OperationalError) or _REFUSED.search(str(error))
        raise (BadInput if lasting else Unavailable)(f"cannot read PostgreSQL: {cause}") from None


def _read_consistently(connection: Connection, progress: Progress) -> Catalog:
    if (release := connection.info.server_version // 10_000) < OLDEST_RELEASE:
        raise BadInput(f"this is PostgreSQL {release}, and the import needs {OLDEST_RELEASE} or later")
    connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
    for _ in range(_RETRIES):
        with suppress(*_SIGNS_OF_A_DROP), connection.transaction():
            return _read_catalog(connection, progress)
    with connection.transaction():
        return _read_catalog(connection, progress)


def _read_catalog(connection: Connection, progress: Progress) -> Catalog:
    connection.execute(_SETTINGS)
    connection.execute(_LOCK_TIMEOUT)
    roles = {oid: Role(*rest) for oid, *rest in connection.execute(_ROLES)}
    relations = _read_relations(connection)
    functions = defaultdict(list)
    for view, *function in connection.execute(_FUNCTIONS):
        functions[view].append(Function(*function))
    views = [each for each in relations.values() if each.is_imported and each.kind in (Kind.VIEW, Kind.MATERIALIZED)]
    for view in progress(views):
        sql, reads = _read_definition(connection, view)
        view.definition = Definition(sql, [each for each in reads if each.relation in relations], functions[view.oid])
    ((database,),) = connection.execute("SELECT current_database()")
    return Catalog(database, roles, relations)


def _read_relations(connection: Connection) -> dict[int, Relation]:
    kinds = [[each.value for each in Kind]]
    schemas = {oid: Schema(*rest) for oid, *rest in connection.execute(_SCHEMAS)}
    relations = {
        oid: Relation(oid, schemas[schema], name, Kind(kind), *rest)
        for oid, schema, name, kind, *rest in connection.execute(_RELATIONS, kinds)
    }
    for oid, *column in connection.execute(_COLUMNS, kinds):
        relations[oid].columns.append(Column(*column))
    for oid, *policy in connection.execute(_POLICIES):
        if oid in relations:
            relations[oid].policies.append(Policy(*policy))
    return relations


def _read_definition(connection: Connection, view: Relation) -> tuple[str, list[Read]]:
    name = printable(f"{view.schema.name}.{view.name}")
    try:
        # Printing a view locks it and its tables. The rollback frees them, or a large database would run out of locks.
        with connection.transaction(force_rollback=True):
            ((sql, tree),) = connection.execute(_DEFINITION, [view.oid])
    except errors.LockNotAvailable:
        raise Unavailable(f"another session keeps the view {name} or one of its tables locked: try again") from None
    if sql is None:
        raise _ViewDropped(f"the view {name} was dropped while the database was being read: try again")
    return sql.strip(), reads_of(tree)
