"""What invitations, alerts and campaigns share: the form of an email, and the words for why one did not leave."""

import smtplib
from collections.abc import Sequence
from contextlib import suppress
from email.header import Header
from email.utils import parseaddr
from typing import cast

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address

from scanner.terminal import printable

# A ValueError is an address or a header that cannot be written.
MAIL_FAULTS = (OSError, ValueError)
# It opens an encoded word (RFC 2047), which mail programs decode into any text at all.
_ENCODED_WORD = "=?"


def plain_email(subject: str, body: str, *, to: Sequence[str], key: str, reply_to: str = "") -> EmailMessage:
    """Build a plain-text email.

    Give the same `key` on every attempt, so that a mailbox can drop a copy that we never saw confirmed.
    """
    if any(_ENCODED_WORD in address for address in (*to, reply_to)):
        raise ValueError("An address with an encoded word would be decoded into another's.")
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {"Message-ID": f"<{key}@{domain}>", "Auto-Submitted": "auto-generated"}
    return EmailMessage(_literal(subject), body, to=to, reply_to=[reply_to] if reply_to else [], headers=headers)


def _literal(subject: str) -> str:
    """Encode a subject that looks encoded, so that the reader sees it as it was written. Django folds it again."""
    if _ENCODED_WORD not in subject:
        return subject
    return Header(subject, "utf-8", header_name="Subject").encode(linesep="")


def send_to(recipients: Sequence[str], email: EmailMessage, *, timeout: int) -> dict[str, Exception]:
    """Send an email, and return the fault of each recipient who was refused while others were accepted.

    Django's own `send` drops those faults.
    """
    envelope = {each: sanitize_address(each, "utf-8") for each in recipients}
    sender = sanitize_address(email.from_email, "utf-8")
    content = email.message().as_bytes(linesep="\r\n")  # type: ignore[call-arg]  # Django's own, which its stubs lack
    backend = EmailBackend(timeout=timeout)
    try:
        backend.open()
        refused = cast(smtplib.SMTP, backend.connection).sendmail(sender, list(envelope.values()), content)
    finally:
        with suppress(OSError):
            backend.close()
    return {each: smtplib.SMTPRecipientsRefused({to: refused[to]}) for each, to in envelope.items() if to in refused}


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def reply_code(fault: Exception) -> int:
    """Return the mail server's reply code for a fault, or 0 if it gave none."""
    match fault:
        case smtplib.SMTPRecipientsRefused():
            return next(iter(fault.recipients.values()))[0]
        case smtplib.SMTPResponseException():
            return fault.smtp_code
        case _:
            return 0


def describe_mail_fault(fault: Exception) -> str:
    """Say why an email did not leave.

    It quotes the server only on an address: other answers may repeat the operator's login, or a private link.
    """
    match fault:
        case smtplib.SMTPRecipientsRefused():
            code, words = next(iter(fault.recipients.values()))
            return f"The mail server refused the address: {code} {one_line(words.decode(errors='replace'))[:200]}"
        case smtplib.SMTPAuthenticationError():
            return "The mail server refused the user name or password in FLEETLENS_EMAIL_URL."
        case smtplib.SMTPResponseException():
            return f"The mail server answered {fault.smtp_code}."
        case OSError():
            return f"The mail server could not be reached, or TLS with it failed ({type(fault).__name__})."
        case _:
            return "The address cannot be written in an email."
