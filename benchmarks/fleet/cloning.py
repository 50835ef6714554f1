"""Growing the fleet in SQL, by copying the laptops that really reported. The real pipeline then totals the copies."""

from collections.abc import Iterable

import psycopg

from benchmarks.fleet.reports import PRIVATE

# Each copy of a row has the id of its original, plus this times the number of the copy.
STRIDE = 1_000_000

_ALL = "TRUE"
_OWN_TOOLS = "(SELECT id FROM own_tools)"
_OWN_CONFIGURATIONS = "(SELECT id FROM own_configurations)"
_RENAMED = r"regexp_replace({0}, '(n|user|laptop-|SN)(\d+)', '\1\2c' || copy, 'g')"
_HASHED = "encode(sha256(({0} || copy)::bytea), 'hex')"
_MOVED = f"{{0}} + copy * {STRIDE}"
_IF_OWN_TOOL = f"CASE WHEN {{0}} IN {_OWN_TOOLS} THEN {_MOVED} ELSE {{0}} END"
_IF_OWN_CONFIGURATION = f"CASE WHEN {{0}} IN {_OWN_CONFIGURATIONS} THEN {_MOVED} ELSE {{0}} END"

_TABLES = {
    "tenants_token": "kind = 'laptop'",
    "tenants_auditevent": "action = 'laptop.enrolled'",
    "inventory_laptop": _ALL,
    "inventory_tool": f"id IN {_OWN_TOOLS}",
    "inventory_configuration": f"tool_id IN {_OWN_TOOLS}",
    "inventory_installation": _ALL,
    "inventory_change": _ALL,
    "policies_evaluation": f"configuration_id IN {_OWN_CONFIGURATIONS}",
    "policies_finding": f"configuration_id IN {_OWN_CONFIGURATIONS}",
    "reach_setup": _ALL,
    "reach_agentreach": _ALL,
    "rollups_toolword": f"tool_id IN {_OWN_TOOLS}",
}
_COLUMNS = {
    **dict.fromkeys(("id", "laptop_id", "token_id", "setup_id", "baseline_id"), _MOVED),
    **dict.fromkeys(("name", "identity", "word", "user_names", "host_name", "serial_number"), _RENAMED),
    **dict.fromkeys(("configuration_id", "before_id", "after_id"), _IF_OWN_CONFIGURATION),
    "tool_id": _IF_OWN_TOOL,
    "digest": _HASHED,
}


def clone(superuser_url: str, copies: range, organisation_id: int) -> Iterable[str]:
    """Copy the laptops, and yield each table's name before it is copied."""
    with psycopg.connect(superuser_url, autocommit=True) as database:
        database.execute("SET session_replication_role = replica")  # skips the checks of foreign keys
        own = f"FROM inventory_tool WHERE id < {STRIDE} AND identity LIKE '%{PRIVATE}-%'"
        database.execute(f"CREATE TEMP TABLE own_tools AS SELECT id {own}")
        own = f"FROM inventory_configuration WHERE tool_id IN {_OWN_TOOLS}"
        database.execute(f"CREATE TEMP TABLE own_configurations AS SELECT id {own}")
        originals = f"id < {STRIDE} AND organisation_id = {organisation_id}"
        for table, which in _TABLES.items():
            yield table
            names = [column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description or ()]
            values = ", ".join(_COLUMNS.get(name, "{0}").format(f'"{name}"') for name in names)
            database.execute(f"CREATE TEMP TABLE originals AS SELECT * FROM {table} WHERE {originals} AND {which}")
            for number in copies:
                database.execute(f"INSERT INTO {table} SELECT {values} FROM originals, (SELECT {number}) AS n(copy)")
            database.execute("DROP TABLE originals")
            database.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), {copies.stop * STRIDE})")
            database.execute(f"ANALYZE {table}")


def tidy(superuser_url: str) -> None:
    """Vacuum and checkpoint now, so that neither happens in the middle of a measurement."""
    with psycopg.connect(superuser_url, autocommit=True) as database:
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")
