from django.urls import path
from drf_spectacular.views import SpectacularSwaggerSplitView

from console.api import audit, decisions, installations, laptops, openapi, policies, risk, scanners, tokens, tools

urlpatterns = [
    path("enrol", scanners.EnrolmentView.as_view()),
    path("reports", scanners.ReportView.as_view()),
    path("laptop/decisions", scanners.LaptopDecisionList.as_view()),
    path("risk", risk.RiskView.as_view()),
    path("risk/history", risk.RiskHistoryView.as_view()),
    path("tools", tools.ToolList.as_view()),
    path("tools/<int:pk>", tools.ToolDetail.as_view()),
    path("laptops", laptops.LaptopList.as_view()),
    path("laptops/<int:pk>", laptops.LaptopDetail.as_view()),
    path("laptops/<int:pk>/retire", laptops.LaptopRetirement.as_view()),
    path("installations", installations.InstallationList.as_view()),
    path("changes", installations.ChangeList.as_view()),
    path("policies", policies.PolicyList.as_view()),
    path("policies/<policy_id:id>", policies.PolicyDetail.as_view()),
    path("failed-policies", policies.FailedPolicyList.as_view()),
    path("decisions", decisions.DecisionList.as_view()),
    path("decisions/<int:pk>", decisions.DecisionWithdrawal.as_view()),
    path("tokens", tokens.TokenList.as_view()),
    path("tokens/<int:pk>", tokens.TokenRevocation.as_view()),
    path("audit-events", audit.AuditEventList.as_view()),
    path("schema", openapi.SchemaView.as_view(), name="api_schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(url_name="api_schema"), name="api_docs"),
]
