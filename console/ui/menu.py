"""The menu: its entries, the tabs inside each, the pages under each tab, and the work that waits there."""

from collections.abc import Callable
from dataclasses import dataclass

from governance.models import AccessRequest
from rollups.queries.review_queue import count_awaiting_decision
from tenants.models import Role

# Every page shows these counts, so counting stops here.
MOST_COUNTED = 500


@dataclass(frozen=True)
class Tab:
    """A page that the menu leads to. Pages are named as in `urls.py`."""

    label: str
    page: str
    # Those that are reached from it.
    below: tuple[str, ...] = ()
    role: Role = Role.VIEWER
    # Counts what waits for someone there, to at least one more than `MOST_COUNTED`.
    count_waiting: Callable[[], int] | None = None
    # The query string by which the page lists just that.
    waiting_query: str = ""

    def holds(self, page: str | None) -> bool:
        return page == self.page or page in self.below


@dataclass(frozen=True)
class MenuEntry:
    """One job. It leads to its first tab, and is hidden from a role that may open none."""

    label: str
    icon: str
    tabs: list[Tab]

    def tabs_for(self, role: Role) -> list[Tab]:
        return [tab for tab in self.tabs if role.includes(tab.role)]


def _count_tools_to_review() -> int:
    return count_awaiting_decision(limit=MOST_COUNTED + 1)


def _count_open_requests() -> int:
    return AccessRequest.objects.open().order_by()[: MOST_COUNTED + 1].count()


REVIEW_QUEUE = Tab("Review queue", "reviews", ("origin_review",), count_waiting=_count_tools_to_review)

MENU = [
    MenuEntry(
        "Overview",
        "overview",
        [
            Tab("Overview", "overview"),
            Tab("Causes", "causes", ("cause",)),
            Tab("What changed", "feed"),
            Tab("Trends", "trends", ("management_report",)),
        ],
    ),
    MenuEntry(
        "Review queue",
        "reviews",
        [
            REVIEW_QUEUE,
            Tab(
                "Access requests",
                "access_requests",
                ("access_request",),
                count_waiting=_count_open_requests,
                waiting_query="?state=open",
            ),
            Tab("Defaults", "defaults"),
        ],
    ),
    MenuEntry(
        "Failed Policies",
        "failed_policies",
        [
            Tab("Failed Policies", "failed_policies"),
            Tab("Fix campaigns", "campaigns", ("campaign", "new_campaign", "new_origin_campaign", "new_own_campaign")),
        ],
    ),
    MenuEntry(
        "Tools",
        "tools",
        [
            Tab("Tools", "tools", ("tool", "capabilities", "tool_list_change", "tool_enforcement")),
            Tab("Repositories and packs", "origins", ("origin",)),
            Tab("Credentials", "credentials", ("credential",)),
        ],
    ),
    MenuEntry(
        "Laptops",
        "laptops",
        [
            Tab("Laptops", "laptops", ("laptop", "delete_laptop")),
            Tab("Groups", "groups", ("edit_group",)),
            Tab("Roster", "roster", ("roster_upload", "roster_preview")),
            Tab("Retire in bulk", "retirements", ("new_retirement", "retirement_rule"), Role.ADMIN),
        ],
    ),
    MenuEntry(
        "Blast radius",
        "blast_radius",
        [
            Tab("Blast radius", "blast_radii", ("blast_radius",)),
            Tab("Assessments", "assessments", ("assessment", "new_assessment", "revise_assessment")),
        ],
    ),
    MenuEntry(
        "Decisions",
        "decisions",
        [
            Tab("Decisions", "decisions", ("new_decision", "bulk_decision")),
            Tab("Guardrails", "guardrails", ("guardrail", "guardrail_laptops", "unapproved")),
            Tab("Enforcement", "enforcement"),
        ],
    ),
    MenuEntry(
        "Policies",
        "policies",
        [
            Tab("Policies", "policies", ("policy", "new_policy", "edit_policy", "import_policies")),
            Tab("Exceptions", "exceptions", ("new_exception",)),
        ],
    ),
    MenuEntry(
        "Settings",
        "settings",
        [
            Tab("Enrolment", "enrolment", role=Role.ADMIN),
            Tab("Members", "members", role=Role.ADMIN),
            Tab("Sign-in", "sign_in_rules", role=Role.ADMIN),
            Tab(
                "Alerts",
                "alerts",
                ("new_destination", "destination", "destination_secret", "deliveries", "events"),
                Role.ADMIN,
            ),
            Tab("API tokens", "api_tokens", role=Role.ADMIN),
            Tab("Retention", "retention", role=Role.ADMIN),
            Tab("Audit log", "audit_log", role=Role.ADMIN),
        ],
    ),
]
