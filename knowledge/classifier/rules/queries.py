"""Rules for tools that run the statements of a query language, which may only read or may do anything."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import first, phrase, split
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_CONDITIONS = words("if when unless default mode")
_QUERY_LANGUAGES = words("""sql cypher opencypher cql gremlin sparql graphql gql aql partiql surrealql edgeql tsql plsql
    ddl dml psql mysql postgresql sqlite statement""")
_CHANGING_STATEMENTS = words("insert update alter ddl dml write mutation modify")
_REMOVING_STATEMENTS = words("delete drop truncate")
# What can be done to a query without running it.
_HANDLING_QUERIES = words("explain analyze validate list search describe save create generate delete")
_QUERY_PARAMETERS = words("sql statement stmt cypher query mutation")


def query_language(tool: ToolWording) -> str:
    """Return the language of the statements that the tool takes in order to run them."""
    kind = tool.takes(_QUERY_PARAMETERS)
    runs = tool.does(Act.RUN) or "query" in tool.verbs or not tool.verbs or tool.about(_QUERY_LANGUAGES | {"query"})
    if not runs or (_HANDLING_QUERIES | v.SEARCH_LANGUAGES).intersection(tool.name):
        return ""
    if not kind and not (tool.does(Act.RUN) and tool.says(_QUERY_LANGUAGES)) and "query" not in tool.name[1:]:
        return ""
    told = [word for name, each in tool.parameters if name[-1] == kind for word in name + split(each.description)]
    language = first(_QUERY_LANGUAGES.intersection(tool.name + tool.summary + told))
    is_database = tool.fronts(ServiceType.DATABASE) and (
        tool.says(words("database db")) or (kind and tool.takes(words("database db")))
    )
    is_run = tool.does(Act.RUN, Act.CHANGE) or tool.opens_with(words("run execute"))
    return language or ("sql" if is_database and is_run else "")


def statements(tool: ToolWording) -> Reasons:
    if _is_said_to_only_read(tool):
        yield C.READ, "Its queries are said only to read; check that the server enforces this."
        if not _belies_reading(tool):
            return
    yield C.EXECUTE, "It runs the caller's statements, and nothing shows a limit on them."
    said = tool.affirmed().union(tool.name)
    if verb := first(said & _CHANGING_STATEMENTS):
        yield C.WRITE, f"It accepts {verb.upper()} statements."
    if verb := first(said & _REMOVING_STATEMENTS):
        yield C.DELETE, f"It accepts {verb.upper()} statements."


def _is_said_to_only_read(tool: ToolWording) -> bool:
    """Return whether a query tool says that it only reads: the one reassurance believed, as nothing else tells."""
    if v.READING.intersection(tool.name) or phrase(tool.summary, [("select", "query"), ("select", "statement")]):
        return True
    return any(map(_limits_queries, tool.sentences))


def _limits_queries(sentence: list[str]) -> bool:
    """Return whether a sentence says of the statements themselves that they always only read."""
    if (_QUERY_LANGUAGES | {"query"}).isdisjoint(sentence) or not _CONDITIONS.isdisjoint(sentence):
        return False
    if phrase(sentence, [("not", "read"), ("not", "only")]):
        return False
    return bool("readonly" in sentence or phrase(sentence, [("read", "only")]) or {"select", "only"} <= {*sentence})


def _belies_reading(tool: ToolWording) -> bool:
    changes = _CHANGING_STATEMENTS | _REMOVING_STATEMENTS
    if changes.intersection(tool.name):
        return True
    if v.READING.intersection(tool.name):
        return False
    if {"exec", "execute"}.intersection(tool.name) and "query" not in tool.name:
        return True
    return not _limits_queries(tool.summary) and bool(tool.affirmed() & (changes | {"arbitrary"}))
