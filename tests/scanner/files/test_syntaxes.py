import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.files.front_matter import FrontMatter
from scanner.files.jsonc import json5_file
from scanner.files.syntax import UnreadableError
from scanner.files.yaml import YamlFile

texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=10,
)
quick = settings(derandomize=True, deadline=None, max_examples=60)


@quick
@given(st.dictionaries(texts, values), st.sampled_from([True, False, None]))
def test_yaml_gives_back_what_was_dumped(value, flow):
    assert YamlFile(yaml.safe_dump(value, default_flow_style=flow)).value == value


def test_yaml_merges_anchors_and_keeps_words_and_lines():
    parsed = YamlFile("base: &b {mode: off, port: 010}\nnotes:\n  <<: *b\n  port: 1.10\n  args:\n    - yes\n")
    assert parsed.value["notes"] == {"mode": "off", "port": "1.10", "args": [True]}
    assert [parsed.line_of(("notes", *keys)) for keys in ((), ("port",), ("args", 0))] == [2, 4, 6]


def test_a_yaml_tag_builds_nothing():
    assert YamlFile("a: !!python/object/apply:os.getcwd []").value == {"a": []}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "code"),
    [(LAUGHS, "too_large"), ("a: &a [*a]", "invalid_syntax"), ("a: b\nkey: 'hunter2\n", "invalid_syntax")],
    ids=["laughs", "cycle", "unclosed"],
)
def test_bad_yaml_is_a_problem_that_quotes_nothing(home, text, code):
    [problem] = home.scan({".config/goose/config.yaml": text}).problems
    assert problem.code == code
    assert "hunter2" not in problem.message


@quick
@given(st.dictionaries(texts, values), st.booleans())
def test_json_is_json5(value, ascii_only):
    assert json5_file(json.dumps(value, ensure_ascii=ascii_only)).value == value


def test_json5():
    parsed = json5_file("{ // it's\n  a: 'x\\\ny \"\\x41\\'',\n  $b: [0x1F, .5, +1, 'http://c', -2,],\n  true: false }")
    assert parsed.value == {"a": "xy \"A'", "$b": ["0x1F", ".5", "+1", "http://c", -2], "true": False}
    assert parsed.line_of(("$b",)) == 4
    with pytest.raises(UnreadableError, match="line 2"):
        json5_file("{\n a: 'b }")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("Use it when: tests fail", "Use it when: tests fail"),
        ("[path] [--force]", "[path] [--force]"),
        ('"quoted"  ', "quoted"),
        ("it # is a comment", "it"),
        ("True", True),
        (">\n  two\n  lines", "two lines\n"),
        ("one: line\n  and more", "one: line and more"),
        ("\n- Read\n- Bash(git:*)", ["Read", "Bash(git:*)"]),
        ("\n  a:\n    b: [c]", {"a": {"b": ["c"]}}),
        ("", None),
    ],
)
def test_front_matter_is_read_as_leniently_as_clients_read_it(written, value):
    parsed = FrontMatter(f"\n---\nname: a\nkey: {written}\nlast: z\n---\nother: body\n")
    assert parsed.value == {"name": "a", "key": value, "last": "z"}
    assert parsed.line_of(("key",)) == 4


@pytest.mark.parametrize("text", ["# Title\n---\na: b\n---\n", "---\na: b\n", ""])
def test_text_without_front_matter_has_no_settings(text):
    assert FrontMatter(text).value == {}
