from contextlib import nullcontext, suppress
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction
from django.utils import timezone
from django_scopes import ScopeError

from alerts.deliveries import send_test
from alerts.messages import process_next_events
from alerts.models import Destination
from campaigns.tasks import advance
from console.operations.retention.organisations import delete_organisation
from inventory.models import Laptop, Tool
from reach.models import ToolList
from rollups.trends.recording import record_trends
from tenants.context import tenant
from tenants.models import AuditEvent, Group, Organisation, TenantRow, Token
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.clones import clone
from tests.support.company import Company, call
from tests.support.dependencies import npx_copy
from tests.support.homes import AUTO_APPROVED, SECRET, npx
from tests.support.tool_lists import cursor_copy, tool

GLOBAL_TABLES = {
    *("tenants_organisation", "tenants_user", "tenants_membership", "tenants_token", "tenants_invitation"),
    *("tenants_submission", "policies_importedadvisory", "policies_advisorysource", "mfa_authenticator"),
    *("account_emailaddress", "account_emailconfirmation", "auth_group", "auth_group_permissions", "auth_permission"),
    *("django_cache", "django_content_type", "django_migrations", "django_session"),
}
TENANT_MODELS = [model for model in apps.get_models() if issubclass(model, TenantRow)]

postgresql_only = pytest.mark.skipif(connection.vendor != "postgresql", reason="row-level security needs PostgreSQL")


def fill(*companies):
    """With rows in every table."""
    for company in companies:
        use_everything(company)
    for company in companies:
        company.laptop_token("not yet scored")


def use_everything(company):
    def made(method, path, body=None):
        answer = company.call(method, path, body)
        assert answer.status_code < 300, answer.content
        return answer.json()

    made("POST", "/alert-destinations", {"channel": "email", "name": "SOC", "recipients": ["soc@example.test"]})
    files = AUTO_APPROVED | clone("work/shop") | npx_copy("mailer", mailer="1.0.0 sdk", sdk="1.0.0")
    files |= {".cursor/mcp.json": {"mcpServers": {"mail": npx("mailer", env={"TOKEN": SECRET})}}}
    for description in ("Sends mail.", "Sends mail at once."):
        copy = cursor_copy("user-mail", tool("send_mail", description))
        company.report("one", files | copy, fingerprint_key=company.fingerprint_key("one"))
    company.decide("reports", "block")
    made("PUT", f"/tools/{company.tool('reports')['id']}/capabilities", [{"name": "read_file"}])
    company.except_finding("reports", "fl.mcp.program-is-shell")
    made("POST", "/assessments", SAVED_ASSISTANT)
    company.decide("Claude Code", "allow")
    company.ask_for("reports", "one")
    made("PUT", "/defaults", {"critical": "block", "high": None, "medium": None, "low": None})
    made("PATCH", "/settings", {"enforcement": False})
    result = {"kind": "agent", "identity": "client:claude-code", "action": "warn", "state": "pending"}
    made("PUT", "/guardrails", {"approved_only": {"plugin": "observe"}, "safe_settings": []})
    guardrail = {"guardrail": "no-bypass", "client": "claude-code", "state": "pending", "detail": ""}
    report = {"enforcing": False, "proofs": [result | {"client": "", "detail": ""}], "guardrails": [guardrail]}
    call("POST", "/laptop/enforcement", company.laptop_token("one"), report)
    call("GET", "/laptop/decisions", company.laptop_token("one"))
    made("PUT", "/sign-in-rules/provider", {"issuer": "https://sso.test", "client_id": "x", "client_secret": "x"})
    upload = made("POST", "/roster/imports", b"Host name,Email,Group\none,ann@example.test,Sales\n")
    made("POST", f"/roster/imports/{upload['id']}/apply", {})
    made("PUT", "/retirements/rule", {"silent_days": 30})
    company.laptop_token("spare")
    made("POST", "/retirements", {"laptops": [company.laptop("spare")["id"]], "count": 1})
    company.settle()
    made("POST", "/campaigns", {"policy": "fl.mcp.floating-version", "due_on": str(timezone.now().date())})
    advance(company.id)
    with company.inside():
        process_next_events()
        send_test(Destination.objects.get(), actor="test")
    for days in (0, 1):
        record_trends(company.id, timezone.now() + timedelta(days=days))


@pytest.fixture
def committed(django_db_setup, django_db_blocker, tmp_path_factory):
    """Two filled organisations, outside any transaction of the test's, so that connections go back to the pool."""
    with django_db_blocker.unblock():
        companies = [Company(slug, tmp_path_factory) for slug in ("ours", "theirs")]
        try:
            fill(*companies)
            yield companies
        finally:
            for company in companies:
                delete_organisation(Organisation.objects.get(pk=company.id), actor="test", progress=print)


def sql(statement, *params):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement, params)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def test_every_table_is_a_tenants_or_on_the_list_of_global_ones(db):
    tenant_tables = {model._meta.db_table for model in TENANT_MODELS}
    assert set(connection.introspection.table_names()) - tenant_tables == GLOBAL_TABLES


def test_outside_a_tenant_queries_and_new_rows_raise(db):
    for model in TENANT_MODELS:
        with pytest.raises(ScopeError):
            model.objects.count()
        with pytest.raises(ScopeError):
            model()


def test_inside_a_tenant_only_its_rows_are_seen(acme, rival):
    fill(acme, rival)
    with acme.inside():
        owners = {model: set(model.objects.values_list("organisation", flat=True)) for model in TENANT_MODELS}
    assert owners == {model: {acme.id} for model in TENANT_MODELS}


def test_tenants_do_not_nest(acme, rival):
    with acme.inside(), pytest.raises(RuntimeError, match="Leave one tenant"), tenant(rival.id):
        Laptop.objects.count()


@pytest.mark.parametrize("statement", ["UPDATE tenants_auditevent SET actor = 'x'", "DELETE FROM tenants_auditevent"])
def test_the_audit_log_is_append_only(acme, statement):
    with acme.inside():
        with pytest.raises(DatabaseError, match="append-only"):
            sql(statement)
        assert [event.actor for event in AuditEvent.objects.all()] == ["test"]


@postgresql_only
def test_connections_start_in_a_role_that_security_binds(db, settings):
    sql("RESET ROLE")
    role = sql("SELECT rolname, rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user")
    assert role == [(settings.DATABASE_ROLE, False, False)]
    with pytest.raises(DatabaseError, match="permission denied"):
        sql("TRUNCATE tenants_auditevent")


@postgresql_only
def test_raw_sql_neither_reads_nor_writes_another_tenants_rows_in_any_table(committed, subtests):
    ours, theirs = committed
    for table in (model._meta.db_table for model in TENANT_MODELS):
        with subtests.test(table):
            with theirs.inside():
                rows = sql(f"SELECT to_json(each)::text FROM {table} AS each ORDER BY id")
            for context, owners in ((ours.inside, [(ours.id,)]), (nullcontext, [])):
                connection.close()
                with context():
                    assert sql(f"SELECT DISTINCT organisation_id FROM {table}") == owners
                    assert sql(f"DELETE FROM {table} WHERE organisation_id = %s", theirs.id) == 0
                    assert sql(f"UPDATE {table} SET id = DEFAULT WHERE organisation_id = %s", theirs.id) == 0
                    with pytest.raises(DatabaseError, match="row-level security"):
                        sql(f"INSERT INTO {table} SELECT * FROM json_populate_record(NULL::{table}, %s)", *rows[0])
            with ours.inside(), pytest.raises(DatabaseError, match=r"row-level security|append-only"):
                sql(f"UPDATE {table} SET organisation_id = %s", theirs.id)
            # With no WHERE, only the policy stands between this and every tenant's rows.
            assert sql(f"DELETE FROM {table}") == 0
            with theirs.inside():
                assert sql(f"SELECT to_json(each)::text FROM {table} AS each ORDER BY id") == rows

    with subtests.test("a pooled connection forgets its tenant, however the transaction ended"):
        for statement in ("SELECT 1", "SELECT 1 / 0"):
            with suppress(DatabaseError), theirs.inside():
                used = sql("SELECT pg_backend_pid()")
                sql(statement)
            seen = {}
            for _ in range(connection.pool.max_size):
                connection.close()
                seen[sql("SELECT pg_backend_pid()")[0]] = sql("SELECT id FROM inventory_laptop")
            assert used[0] in seen
            assert not any(seen.values())

    with theirs.inside():
        tool, group = Tool.objects.get(name="Claude Code"), Group.objects.get()
    with subtests.test("no row can point at another tenant's"):
        with pytest.raises(DatabaseError, match="same_tenant"), ours.inside():
            ToolList.objects.create(tool_id=tool.pk, tools=[], author="x", updated_at=tool.first_seen_at)
        with pytest.raises(DatabaseError, match="same_tenant"), ours.inside():
            Token.objects.filter(organisation=ours.id).update(group=group)
