from django import template

from console.operations.monitoring import silent_since

register = template.Library()
register.simple_tag(silent_since, name="jobs_silent_since")
