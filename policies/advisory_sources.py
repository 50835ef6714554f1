"""Refreshing advisories from the addresses that the operator names, and telling how old they are."""

import hashlib
import logging
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.utils import timezone

import scanner
from knowledge.known import builtin_advisories_date
from knowledge.osv import ParsedRecord, UnreadableAdvisories, read_records
from policies.advisories import AdvisoryImport, import_advisories
from policies.models import AdvisorySource
from tenants import outbound

#: Size of a download of advisories.
MAX_DOWNLOAD_BYTES = 1024 * 1024 * 1024
#: Time for a download of advisories.
MAX_DOWNLOAD_SECONDS = 600
#: Time for storing its records.
MAX_IMPORT_SECONDS = 1200
# After this, a refresh that has not ended is taken to have been killed.
TIME_LIMIT_SECONDS = MAX_DOWNLOAD_SECONDS + MAX_IMPORT_SECONDS + 300
RETRY_AFTER = timedelta(minutes=15)

_ACTOR = "advisory refresh"
_COMMAND_LINE = ""

logger = logging.getLogger(__name__)


class _RefreshFailed(Exception):
    """Every organisation's members see its message, so that never holds the address."""


@dataclass(frozen=True)
class SourceStatus:
    # The end of the address's path, such as `npm/all.zip`.
    name: str
    refreshed_at: datetime | None
    newest_record_at: datetime | None
    error: str

    @property
    def is_overdue(self) -> bool:
        allowed = 2 * timedelta(hours=settings.OSV_REFRESH_HOURS)
        return self.refreshed_at is not None and self.refreshed_at < timezone.now() - allowed


@dataclass(frozen=True)
class AdvisoryAge:
    built_in_at: datetime
    # When the command line last imported any.
    imported_at: datetime | None
    # Among all that were imported or fetched. None if there are only the built-in ones.
    newest_record_at: datetime | None
    sources: list[SourceStatus]

    @property
    def failing(self) -> list[SourceStatus]:
        return [each for each in self.sources if each.error or each.is_overdue]


def advisory_age() -> AdvisoryAge:
    stored = AdvisorySource.objects.in_bulk(field_name="key")
    named = ((url, stored.get(_key(url), AdvisorySource())) for url in settings.OSV_URLS)
    return AdvisoryAge(
        built_in_at=builtin_advisories_date(),
        imported_at=stored.get(_COMMAND_LINE, AdvisorySource()).refreshed_at,
        newest_record_at=max(filter(None, (each.newest_record_at for each in stored.values())), default=None),
        sources=[SourceStatus(_name(url), each.refreshed_at, each.newest_record_at, each.error) for url, each in named],
    )


def note_import(result: AdvisoryImport) -> None:
    """Record an import from the command line. It adds to the earlier ones, so their newest record still counts."""
    source, _ = AdvisorySource.objects.get_or_create(key=_COMMAND_LINE)
    source.newest_record_at = max(filter(None, (source.newest_record_at, result.newest_record_at)), default=None)
    source.refreshed_at = timezone.now()
    source.save()


def refresh_one_that_is_due() -> None:
    """Refresh from one address. What is stored stays whatever goes wrong, and no two workers take the same one."""
    for url in settings.OSV_URLS:
        source, _ = AdvisorySource.objects.get_or_create(key=_key(url))
        due = AdvisorySource.objects.filter(pk=source.pk, due_at=source.due_at)
        now = timezone.now()
        if source.due_at <= now and due.update(due_at=now + timedelta(seconds=TIME_LIMIT_SECONDS)):
            _refresh(source, url)
            return


def _refresh(source: AdvisorySource, url: str) -> None:
    # Not in a temporary folder, which in a container is memory. A killed refresh's file is overwritten by the next.
    path = settings.DATA_FOLDER / f"osv-{source.key[:12]}{''.join(Path(urlsplit(url).path).suffixes[-2:])}"
    wait = RETRY_AFTER
    try:
        if (etag := _download(url, path, source.etag)) is not None:
            result = _import(path)
            source.etag, source.newest_record_at = "" if result.faults else etag, result.newest_record_at
            source.error = f"Records that could not be read: {len(result.faults):,}." if result.faults else ""
        else:
            source.error = ""
        source.refreshed_at, wait = timezone.now(), timedelta(hours=settings.OSV_REFRESH_HOURS)
    except _RefreshFailed as failure:
        source.error = str(failure)
    except Exception as error:
        logger.exception("The refresh of advisories from %s failed", _name(url))
        source.error = f"It ended with a fault ({type(error).__name__}). The server's log has more."
    finally:
        path.unlink(missing_ok=True)
    if source.error:
        logger.warning("Advisories from %s: %s", _name(url), source.error)
    source.due_at = timezone.now() + wait
    source.save()


def _download(url: str, path: Path, etag: str) -> str | None:
    """Write the export to `path` and return its ETag, which may be empty. Return None if it has not changed."""
    headers = {"User-Agent": f"Fleetlens/{scanner.__version__}"} | ({"If-None-Match": etag} if etag else {})
    try:
        with path.open("wb") as file:
            answer = outbound.download(url, file, headers, max_bytes=MAX_DOWNLOAD_BYTES, seconds=MAX_DOWNLOAD_SECONDS)
    except (outbound.DestinationRefused, outbound.ResponseTooLarge) as refusal:
        raise _RefreshFailed(str(refusal)) from None
    except requests.Timeout:
        raise _RefreshFailed("It did not answer, or not wholly, in time.") from None
    except requests.exceptions.SSLError:
        raise _RefreshFailed("TLS failed. Its certificate may be expired, or from an unknown authority.") from None
    except requests.TooManyRedirects:
        raise _RefreshFailed("It redirects too often.") from None
    except requests.RequestException:
        raise _RefreshFailed("Its name did not resolve, or the connection was refused or broken.") from None
    except OSError as error:
        raise _RefreshFailed(f"It cannot be written to the data folder: {error.strerror}.") from None
    if answer.status_code == requests.codes.not_modified and etag:
        return None
    if answer.status_code != requests.codes.ok:
        raise _RefreshFailed(f"It answered HTTP {answer.status_code}.")
    return etag if re.fullmatch(r"[!-~]{1,200}", etag := answer.headers.get("ETag", "")) else ""


def _import(path: Path) -> AdvisoryImport:
    try:
        result = import_advisories(_in_time(read_records(path)), actor=_ACTOR)
    except UnreadableAdvisories:
        raise _RefreshFailed("What it sent is damaged, or is not the archive that its name says.") from None
    if not (result.stored or result.passed_over):
        raise _RefreshFailed("What it sent holds no OSV record.")
    return result


def _in_time(records: Iterator[ParsedRecord]) -> Iterator[ParsedRecord]:
    deadline = time.monotonic() + MAX_IMPORT_SECONDS
    for record in records:
        if time.monotonic() > deadline:
            raise _RefreshFailed(f"Its records were not all stored within {MAX_IMPORT_SECONDS // 60} minutes.")
        yield record


def _key(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()


def _name(url: str) -> str:
    return "/".join(filter(None, urlsplit(url).path.split("/")[-2:]))
