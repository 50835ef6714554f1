from django.template import Library

from roster.coverage import is_outdated

register = Library()
register.filter("outdated", is_outdated)
