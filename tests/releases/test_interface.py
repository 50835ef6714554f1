"""Whatever a release offered is still there."""

import re
from dataclasses import fields

import pytest

from scanner.facts import FACTS_BY_KIND
from tests.releases.interface import interface
from tests.releases.release import RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_no_route_field_command_flag_setting_or_task_is_gone_or_newly_required(release):
    now, gone, required = interface(), {}, {}
    for subject, names in release.read("interface").items():
        if subject not in now:
            gone[subject] = "all of it"
        elif subject.endswith(" requires"):
            required[subject] = sorted(set(now[subject]) - set(names))
        else:
            gone[subject] = sorted(set(names) - set(now[subject]))
    assert {subject: names for subject, names in (gone | required).items() if names} == {}


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_a_fact_that_the_release_lacked_names_a_later_revision(release):
    """Or its scanners' silence would be read as the harmless default."""
    revision, taken = release.read("report")["facts_revision"], release.read("interface")["POST /api/v1/reports takes"]
    facts = (fact for kind in FACTS_BY_KIND.values() for fact in fields(kind))
    assert {fact.name for fact in facts if fact.metadata["since"] <= revision} == {
        match[1] for name in taken if (match := re.search(r"\.facts\.(\w+)", name))
    }
