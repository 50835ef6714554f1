from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.filters import LaptopFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing, paginate
from inventory.enrolment import retire
from inventory.models import Laptop
from rollups import selectors
from tenants.models import Role


@member_view(get=Role.VIEWER)
def laptop_list(request: MemberRequest) -> HttpResponse:
    return render(request, "laptops/list.html", {"listing": listing(request, LaptopFilter, selectors.laptops())})


@member_view(get=Role.VIEWER)
def laptop_page(request: MemberRequest, pk: int) -> HttpResponse:
    laptop = get_object_or_404(selectors.laptops(), pk=pk)
    context = {
        "laptop": laptop,
        "arithmetic": selectors.laptop_arithmetic(laptop),
        "installations": paginate(request, selectors.installations().filter(laptop=laptop)),
        "changes": paginate(request, selectors.changes().filter(laptop=laptop), "changes", size=10),
    }
    return render(request, "laptops/detail.html", context)


@member_view(post=Role.ADMIN)
def retire_laptop(request: MemberRequest, pk: int) -> HttpResponse:
    retire(get_object_or_404(Laptop, pk=pk), actor=request.membership.user.email)
    messages.success(request, "Laptop retired. Its token is revoked, and it counts in no total.")
    return redirect(address(request, "laptop", pk))
