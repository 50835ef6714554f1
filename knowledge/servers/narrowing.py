"""Taking tools away from a server as its settings do. Whatever is in doubt stays."""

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
    """A server's tools, as they shrink while its settings are applied one by one."""

    def __init__(self, tools: Sequence[CatalogueTool], toolsets: Collection[str], is_exact: bool) -> None:
        """Start from all of a server's tools. `is_exact` says that it has no others, under no other names."""
        self.tools = list(tools)
        self.shaped_by: list[str] = []
        self.is_read_only = False
        self._known = {tool.name for tool in tools}
        self._toolsets = toolsets
        self._is_exact = is_exact

    @property
    def classes(self) -> frozenset[Capability]:
        return frozenset().union(*(tool.classes for tool in self.tools))

    def apply(self, setting: CatalogueSetting, options: ServerOptions) -> None:
        """Narrow the tools by one of the catalogue's settings, as the options set it or leave it unset."""
        if not setting.holds_in(options.version):
            return
        if overruling := [each for each in options.written(setting.overruled_by, False) if not _is_off(each)]:
            self.shaped_by += [each.text for each in overruling]
            return
        written = options.written(setting.spellings, takes_value=bool(setting.lists or setting.values))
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
        """Narrow the tools by the client's own lists of disabled and allowed tools."""
        before = self.tools
        self.tools = [] if "*" in disabled else [each for each in before if not _is_named(each, disabled)]
        if len(self.tools) < len(before):
            self.shaped_by.append(f"disabled tools: {', '.join(disabled)}")
        if only and self.tools:
            unknown = [name for name in only if name not in self._known and name not in disabled]
            guessed = [] if self._is_exact else [CatalogueTool(name, self.classes, guessed=True) for name in unknown]
            self.tools = [each for each in self.tools if _is_named(each, only)] + guessed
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
        self.tools = [each for each in self.tools if _is_named(each, names) or each.toolset in toolsets] + others

    def _drop(self, names: Collection[str]) -> None:
        self.tools = [each for each in self.tools if not (_is_named(each, names) or each.toolset in names)]

    def _narrow(self, setting: CatalogueSetting) -> None:
        self._drop(setting.drops)
        self.is_read_only |= setting.read_only
        removed = MUTATING_CLASSES if setting.read_only else setting.removes
        # Among unnamed tools, those that send something are those that write it.
        lost = removed | {Capability.COMMUNICATE} if setting.read_only else removed
        remaining = []
        for tool in self.tools:
            if tool.name in setting.keeps:
                remaining.append(tool._replace(classes=setting.keeps[tool.name]))
            elif tool.name == UNNAMED_TOOLS and tool.classes - lost:
                remaining.append(tool._replace(classes=tool.classes - lost))
            elif tool.classes.isdisjoint(removed):
                remaining.append(tool)
        self.tools = remaining


def _is_named(tool: CatalogueTool, names: Collection[str]) -> bool:
    return tool.name != UNNAMED_TOOLS and tool.name in names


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
