"""Takes tools away from a server as its settings do. Whatever is in doubt stays."""

from collections.abc import Collection, Sequence

from knowledge.servers.catalogue import UNNAMED_TOOLS, CatalogueSetting, CatalogueTool
from knowledge.servers.options import OptionValue, ServerOptions
from scoring.capabilities import Capability

MUTATING_CLASSES = frozenset(
    {Capability.WRITE, Capability.DELETE, Capability.EXECUTE, Capability.ADMIN, Capability.FINANCIAL}
)

_ON = ("true", "1")
_OFF = ("false", "0", "")


class Narrowing:
    def __init__(self, offers: Sequence[CatalogueTool], toolsets: Collection[str], is_exact: bool) -> None:
        """`is_exact` says that the server has no other tools than these, under no other names."""
        self.offers = list(offers)
        self.shaped_by: list[str] = []
        self.is_read_only = False
        self._known = {offer.name for offer in offers}
        self._toolsets = toolsets
        self._is_exact = is_exact

    @property
    def classes(self) -> frozenset[Capability]:
        return frozenset().union(*(offer.classes for offer in self.offers))

    def apply(self, setting: CatalogueSetting, configuration: ServerOptions) -> None:
        if not setting.holds_in(configuration.version):
            return
        if overruling := [each for each in configuration.written(setting.overruled_by, False) if not _is_off(each)]:
            self.shaped_by += [each.text for each in overruling]
            return
        written = configuration.written(setting.spellings, takes_value=bool(setting.lists or setting.values))
        if setting.lists:
            self._apply_list(setting, written)
        elif setting.opt_in:
            widening = [each for each in written if _may_be_set(setting, each)]
            self.shaped_by += [each.text for each in widening]
            if not widening:
                self._narrow(setting)
        elif written and all(_is_set(setting, each) for each in written):
            self.shaped_by += [each.text for each in written]
            self._narrow(setting)

    def apply_client_lists(self, disabled: Collection[str], only: Collection[str]) -> None:
        before = self.offers
        self.offers = [] if "*" in disabled else [each for each in before if not _is_named(each, disabled)]
        if len(self.offers) < len(before):
            self.shaped_by.append(f"disabled tools: {', '.join(disabled)}")
        if only and self.offers:
            unknown = [name for name in only if name not in self._known and name not in disabled]
            guessed = [] if self._is_exact else [CatalogueTool(name, self.classes, guessed=True) for name in unknown]
            self.offers = [each for each in self.offers if _is_named(each, only)] + guessed
            self.shaped_by.append(f"only tools: {', '.join(only)}")

    def _apply_list(self, setting: CatalogueSetting, written: list[OptionValue]) -> None:
        names = {name.strip() for each in written for name in (each.value or "").split(",")} - {""}
        if setting.lists == "dropped":
            self.shaped_by += [each.text for each in written if each.value]
            self._drop(names)
            return
        if any(each.value is None for each in written):
            return
        self.shaped_by += [each.text for each in written if each.value]
        if setting.lists == "added" or not names or "default" in names:
            names = (names - {"default"}) | set(setting.default)
        if names and "all" not in names:
            self._keep(names)

    def _keep(self, names: set[str]) -> None:
        unknown = names - self._known - set(self._toolsets)
        others = [CatalogueTool(UNNAMED_TOOLS, self.classes)] if unknown and not self._is_exact else []
        # Nothing tells which toolset holds a supplied tool that the catalogue does not know.
        keeps_strays = self._is_exact and bool(self._toolsets) and not names <= self._known
        toolsets = names | {""} if keeps_strays else names
        self.offers = [each for each in self.offers if _is_named(each, names) or each.toolset in toolsets] + others

    def _drop(self, names: Collection[str]) -> None:
        self.offers = [each for each in self.offers if not (_is_named(each, names) or each.toolset in names)]

    def _narrow(self, setting: CatalogueSetting) -> None:
        self._drop(setting.drops)
        self.is_read_only |= setting.read_only
        removed = MUTATING_CLASSES if setting.read_only else setting.removes
        # Among unnamed tools, those that send something are those that write it.
        lost = removed | {Capability.COMMUNICATE} if setting.read_only else removed
        remaining = []
        for offer in self.offers:
            if offer.name in setting.keeps:
                remaining.append(offer._replace(classes=setting.keeps[offer.name]))
            elif offer.name == UNNAMED_TOOLS and offer.classes - lost:
                remaining.append(offer._replace(classes=offer.classes - lost))
            elif offer.classes.isdisjoint(removed):
                remaining.append(offer)
        self.offers = remaining


def _is_named(offer: CatalogueTool, names: Collection[str]) -> bool:
    return offer.name != UNNAMED_TOOLS and offer.name in names


def _is_set(setting: CatalogueSetting, written: OptionValue) -> bool:
    if not written.value:
        return False
    if not setting.values:
        return written.value.lower() in _ON
    return setting.values == ("any",) or written.value in setting.values


def _may_be_set(setting: CatalogueSetting, written: OptionValue) -> bool:
    if written.value is None:
        return True
    return written.value.strip().lower() in setting.values if setting.values else not _is_off(written)


def _is_off(written: OptionValue) -> bool:
    return written.value is not None and written.value.lower() in _OFF
