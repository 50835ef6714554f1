from itertools import product

import pytest
from packaging.specifiers import SpecifierSet
from semantic_version import NpmSpec, Version

from inventory.versions import version_columns
from knowledge.advisories import comparable_version
from knowledge.version_ranges import VersionSpan, span_of_range, span_of_version

RELEASES = [".".join(numbers) for numbers in product(("10", "0", "2", "1"), ("20", "0", "3", "2"), ("0", "3", "11"))]
BOUNDS = ("0", "1", "0.0", "0.2", "1.0", "1.2", "0.0.3", "0.2.3", "1.2.0", "1.2.3")


def held(package, text, versions):
    return [each for each in versions if span_of_range(package, text).holds(span_of_version(package, each))]


def test_a_range_holds_what_npm_says_it_does():
    ranges = [operator + bound for operator in ("", "=", "^", "~", ">", ">=", "<=") for bound in BOUNDS]
    versions = [*RELEASES, "1.2.5-beta.1", "1.2.3+build"]
    for text in (*ranges, "1.x", "1.2.*", "1.x.x", ">=1.2 <2", "<1.2", "1.2 - 2.2"):
        assert held("npm/a", text, versions) == [each for each in versions if Version(each) in NpmSpec(text)], text


def test_a_range_holds_what_pip_says_it_does():
    ranges = [operator + bound for operator in ("==", "~=", ">", ">=", "<", "<=") for bound in BOUNDS[3:]]
    versions = [*RELEASES, "1.2", "1.2.3.1", "1.2.3rc1", "2.0.dev1", "1.2.4.post1"]
    for text in (*ranges, "==1.2.*", ">=1.2,<2", ">= 1.2, < 2"):
        assert held("pypi/a", text, versions) == list(SpecifierSet(text).filter(versions, prereleases=False)), text


@pytest.mark.parametrize("package", ["npm/a", "pypi/a", "nuget/a", "docker/a"])
def test_spans_sort_as_advisories_compare(package):
    by_span = sorted(RELEASES, key=lambda each: span_of_version(package, each))
    assert by_span == sorted(RELEASES, key=lambda each: comparable_version(package, each))


@pytest.mark.parametrize("version", ["", "latest", "1234567", "3f2a1b9", "1!2.0", "9" * 100, "1..2", "\u0661.2"])
def test_what_is_no_release_is_in_no_range(version):
    columns = version_columns("browser_extension", "pkg:chrome-extension/a", {"version": version})
    assert not span_of_range("pypi/", ">=0").holds(VersionSpan(columns["version_start"], columns["version_end"]))
