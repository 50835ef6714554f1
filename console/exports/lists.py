"""Which lists can be exported, each under the name that it has in the API.

To add a list, put its route and view in `LISTS`. That gives it an export for tokens and one for sessions, and a page
gets the link by using the same filter class or, without filters, the same address. Then name the columns behind its
table's headings in tests/console/test_exports_and_pages.py.
"""

from typing import Any

from django.db.models import QuerySet
from rest_framework import generics

from console.api import (
    access_requests,
    alerts,
    assessments,
    audit,
    campaigns,
    causes,
    credentials,
    decisions,
    enforcement,
    exceptions,
    feed,
    groups,
    guardrails,
    installations,
    laptops,
    members,
    origins,
    policies,
    reach,
    retirements,
    reviews,
    risk,
    roster,
    search,
    tokens,
    tools,
)
from console.api.alerts import EventFeed, EventSerializer
from console.api.base import TenantView
from console.filters.history import EventFilter
from tenants.models import Event


class EventList(TenantView, generics.ListAPIView[Event]):
    """The feed as a plain list, since its own view reads by a cursor."""

    queryset = Event.objects.none()
    serializer_class = EventSerializer
    filterset_class = EventFilter
    role_to_read = EventFeed.role_to_read

    def get_queryset(self) -> QuerySet[Event]:
        return Event.objects.exclude(position=None).order_by("position")


LISTS: dict[str, Any] = {
    "access-requests": access_requests.AccessRequestList,
    "alert-deliveries": alerts.DeliveryList,
    "alert-destinations": alerts.DestinationList,
    "assessments": assessments.AssessmentList,
    "audit-events": audit.AuditEventList,
    "blast-radii": reach.RadiusList,
    "campaigns": campaigns.CampaignList,
    "campaigns/<int:pk>/groups": campaigns.GroupTallyList,
    "campaigns/<int:pk>/laptops": campaigns.TargetList,
    "causes": causes.CauseList,
    "changes": installations.ChangeList,
    "credentials": credentials.CredentialList,
    "credentials/<int:pk>/copies": credentials.CredentialCopyList,
    "decisions": decisions.DecisionList,
    "events": EventList,
    "exceptions": exceptions.ExceptionList,
    "exposures": search.ExposureList,
    "failed-policies": policies.FailedPolicyList,
    "feed": feed.FeedList,
    "groups": groups.GroupList,
    "guardrails/<slug:name>/laptops": guardrails.GuardedLaptopList,
    "guardrails/<slug:name>/unapproved": guardrails.UnapprovedList,
    "installations": installations.InstallationList,
    "invitations": members.InvitationList,
    "laptops": laptops.LaptopList,
    "members": members.MemberList,
    "origins": origins.OriginList,
    "policies": policies.PolicyList,
    "retirements": retirements.RetirementList,
    "reviews": reviews.ReviewList,
    "risk/groups": risk.GroupRiskList,
    "risk/history": risk.RiskHistoryView,
    "roster/imports/<int:pk>/rows": roster.PreviewRows,
    "roster/rows": roster.ListedRows,
    "tokens": tokens.TokenList,
    "tools": tools.ToolListView,
    "tools/<int:pk>/enforcement": enforcement.StatusList,
    "unenforced-blocks": enforcement.StillRunningList,
}
