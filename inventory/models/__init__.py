from inventory.models.credentials import Credential, CredentialCopy, CredentialCopyQuerySet
from inventory.models.installations import (
    DEPENDENCIES_SINCE,
    REPORTED_IDENTITY,
    CopyChange,
    DependenciesStatus,
    Installation,
    ToolListCopy,
)
from inventory.models.laptops import Change, ChangeQuerySet, Laptop, LaptopQuerySet, bulky_laptop_fields
from inventory.models.tools import (
    CachedTools,
    Configuration,
    ConfigurationQuerySet,
    DependencySet,
    Kind,
    Origin,
    OriginKind,
    SharedList,
    Tool,
)

__all__ = [
    "DEPENDENCIES_SINCE",
    "REPORTED_IDENTITY",
    "CachedTools",
    "Change",
    "ChangeQuerySet",
    "Configuration",
    "ConfigurationQuerySet",
    "CopyChange",
    "Credential",
    "CredentialCopy",
    "CredentialCopyQuerySet",
    "DependenciesStatus",
    "DependencySet",
    "Installation",
    "Kind",
    "Laptop",
    "LaptopQuerySet",
    "Origin",
    "OriginKind",
    "SharedList",
    "Tool",
    "ToolListCopy",
    "bulky_laptop_fields",
]
