"""Reviews. An allow covers what was reviewed; whatever the tool gains reopens it, and it stays in force meanwhile."""

from governance.reviews.comparison import allowed_tools_to_recheck, compare_with_allows
from governance.reviews.confirmation import confirm, confirm_all
from governance.reviews.coverage import allowed_tools, record_coverage
from governance.reviews.edited_hooks import review_edited_hooks
from governance.reviews.upgrades import cover_catalogue, cover_new_traits, extend_allows_after_upgrade

__all__ = [
    "allowed_tools",
    "allowed_tools_to_recheck",
    "compare_with_allows",
    "confirm",
    "confirm_all",
    "cover_catalogue",
    "cover_new_traits",
    "extend_allows_after_upgrade",
    "record_coverage",
    "review_edited_hooks",
]
