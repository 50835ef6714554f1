"""Gives each test a scratch laptop to enforce on."""

import os

import pytest

from tests.scanner.enforcement.laptops import EnforcedLaptop


@pytest.fixture
def laptop(home, root, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return EnforcedLaptop(home, root)
