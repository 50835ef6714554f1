"""A server's capabilities: what the catalogue says, the tool list that an analyst supplies, and laptops' copies."""

from django.conf import settings
from django.contrib import messages
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from console.ui.access import MemberRequest, member_view
from console.ui.differences import MarkedChange, marked
from console.ui.listing import paginate
from inventory.models import Kind, Tool
from reach import copies, tool_lists
from reach.models import ClassifiedTool, ToolList, ToolListChange
from reach.tool_definitions import TextChange
from scoring.capabilities import Capability
from tenants.models import Role

# Each tool has eleven fields, and Django refuses a form of over 1,000.
TOOLS_SHOWN = 80
CHANGES_LISTED = 10
DIFFERENCES_SHOWN = 20
_SALT = "console.ui.capabilities"


@member_view(get=Role.VIEWER, post=Role.ANALYST)
def capabilities_page(request: MemberRequest, pk: int) -> HttpResponse:
    tool, error = get_object_or_404(Tool, pk=pk, kind=Kind.MCP_SERVER), ""
    if request.method == "POST":
        try:
            messages.success(request, _apply(request, tool))
            return redirect(request.get_full_path())
        except tool_lists.CorrectionsWouldBeLost as question:
            return _ask_before_replacing(request, tool, question.tools)
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
    stored = ToolList.objects.filter(tool=tool).first()
    profile = tool_lists.widest_profile(tool)
    context = {
        "tool": tool,
        "profile": profile,
        "catalogue_tools": [each for each in profile.tools if each not in profile.copied_tools],
        **_copies_context(tool),
        "tool_list": stored,
        "listed": paginate(request, stored.classified_tools if stored else [], size=TOOLS_SHOWN),
        "list_changes": tool.tool_list_changes.defer("before", "after").order_by("-pk")[:CHANGES_LISTED],
        "classes": list(Capability),
        "error": error,
        "pasted": request.POST.get("pasted", ""),
    }
    return render(request, "reach/capabilities.html", context, status=400 if error else 200)


@member_view(get=Role.VIEWER)
def tool_list_change_page(request: MemberRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(ToolListChange.objects.select_related("tool"), pk=pk)
    page = paginate(request, change.changes)
    return render(request, "reach/tool_list_change.html", {"change": change, "page": page, "marked": marked(page)})


def _copies_context(tool: Tool) -> dict[str, object]:
    def shown(changes: list[TextChange]) -> tuple[list[MarkedChange], int]:
        return marked(changes[:DIFFERENCES_SHOWN]), len(changes[DIFFERENCES_SHOWN:])

    return {
        "laptops_with_copy": copies.count_laptops_with_copy(tool),
        "laptop_count": tool.installations.values("laptop").distinct().count(),
        "variants": [(each, *shown(each.differences)) for each in copies.variants_of(tool)],
        "copy_changes": [(each, *shown(each.changes)) for each in copies.changes_on_laptops(tool)],
        "most_variants": copies.MAX_VARIANTS,
    }


def _apply(request: MemberRequest, tool: Tool) -> str:
    """Remove, correct or supply the list, as the posted form asks, and return the message to show."""
    actor, posted = request.membership.user.email, request.POST
    if "remove" in posted:
        tool_lists.discard(tool, actor=actor)
        return "The tool list is removed."
    if "correct" in posted:
        count = tool_lists.correct(tool, _changed_rows(posted), actor=actor)
        if not count:
            return "No class was changed."
        return f"Corrected {count} tool{pluralize(count)}. Blast radii follow in a moment."
    content, may_drop = _supplied(request)
    tool_lists.supply(tool, content, actor=actor, may_drop=may_drop)
    return "The classes below are proposals. Correct any that are wrong."


def _changed_rows(posted: QueryDict) -> dict[str, list[Capability]]:
    """Return the classes of the rows that were changed. The others must not undo a colleague's correction."""
    changed = {}
    for row, name in enumerate(posted.getlist("correct")):
        ticked = posted.getlist(f"classes-{row}") or posted.getlist("classes")  # a form for one tool needs no numbers
        shown = posted.get(f"shown-{row}")
        if shown is None or set(shown.split()) != set(ticked):
            changed[name] = [each for each in Capability if each in ticked]
    return changed


def _supplied(request: MemberRequest) -> tuple[bytes, list[str]]:
    """Return the posted list, and the tools whose corrections its sender has agreed to drop."""
    if "replacement" in request.POST:
        try:
            text, names = signing.loads(request.POST["replacement"], salt=_SALT)
        except signing.BadSignature:
            raise ValidationError("The list did not come back whole. Supply it again.") from None
        return text.encode("latin-1"), names
    if upload := request.FILES.get("file"):
        upload.seek(0)
        return upload.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1), []
    return request.POST.get("pasted", "").encode(), []


def _ask_before_replacing(request: MemberRequest, tool: Tool, corrected: list[ClassifiedTool]) -> HttpResponse:
    """Ask whether corrections may be dropped.

    The page carries the list, since a browser does not keep a chosen file. Latin-1 holds any bytes.
    """
    content, _ = _supplied(request)
    asked = content.decode("latin-1"), [each.name for each in corrected]
    context = {"tool": tool, "corrected": corrected, "replacement": signing.dumps(asked, salt=_SALT, compress=True)}
    return render(request, "reach/replace_tool_list.html", context)
