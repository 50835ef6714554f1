import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.queries import read_package_query


@pytest.mark.parametrize(
    ("text", "identity", "version"),
    [
        ("@acme/notes", "pkg:npm/%40acme/notes", ""),
        (" `@Acme/Notes@1.2.3` ", "pkg:npm/%40acme/notes", "1.2.3"),
        ("notes v1.2.3-rc.1", "pkg:npm/notes", "1.2.3-rc.1"),
        ("notes@latest", "pkg:npm/notes", ""),
        ("notes@1.x", "pkg:npm/notes", ""),
        ("notes@1.2", "pkg:pypi/notes", "1.2"),
        ("notes >=1.0, <1.2.3", "pkg:npm/notes", ""),
        ("notes@1.0.1, 1.0.2", "pkg:npm/notes", ""),
        ("npm:notes", "pkg:npm/notes", ""),
        ("Acme_.Notes[cli] == 1.2", "pkg:pypi/acme-notes", "1.2"),
        ("pkg:npm/%40acme/notes@1.2.3?arch=x64#lib", "pkg:npm/%40acme/notes", "1.2.3"),
        ("pkg:npm/@acme/notes", "pkg:npm/%40acme/notes", ""),
        ("docker.io/library/notes:1.2.3", "pkg:docker/notes", "1.2.3"),
        ("Acme.Notes@1.2.3", "pkg:vscode-extension/acme/notes", "1.2.3"),
        ("abcdefghijklmnop" * 2, "pkg:chrome-extension/" + "abcdefghijklmnop" * 2, ""),
        ("notes@acme.test", "firefox-addon:notes@acme.test", ""),
        ("com.acme.Notes", "jetbrains-plugin:com.acme.Notes", ""),
    ],
)
def test_a_package_is_read_as_advisories_write_it(text, identity, version):
    query = read_package_query(text)
    assert (identity in query.identities, query.version) == (True, version)


def test_a_purl_names_one_registry_and_a_sentence_none():
    assert read_package_query("pkg:pypi/notes").identities == {"pkg:pypi/notes"}
    assert [read_package_query(text) for text in ("plain words", "", "pkg:npm/a@%00")] == [None] * 3


@pytest.mark.parametrize(
    ("registry", "asked", "is_listed"),
    [("npm", "1.2.3", True), ("npm", "1.2", True), ("npm", "1.2.30", False), ("pypi", "1.2", False)],
)
def test_a_short_version_is_a_range_where_its_registry_says_so(registry, asked, is_listed):
    facts = {"ecosystem": registry, "package": "notes", "version": "1.2.3", "pinned": True}
    assert bool(read_package_query(f"notes@{asked}").uses_in(f"pkg:{registry}/notes", facts)) is is_listed


@given(st.lists(st.sampled_from([*"a1.@/:%#[]{}=< \0é", "pkg:", "npm", "pypi", "%ff"])).map("".join))
def test_whatever_is_read_can_be_asked_again_for_all_versions(text):
    if query := read_package_query(text):
        assert read_package_query(query.without_version).keys == query.keys
