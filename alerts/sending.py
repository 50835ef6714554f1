"""One attempt at one delivery. Nothing here touches the database, so attempts can run side by side."""

import logging
import re

import requests
from django.conf import settings
from django.core.exceptions import ValidationError

import scanner
from alerts import channels
from alerts.models import Delivery, Destination
from tenants.mail import MAIL_FAULTS, describe_mail_fault, send_to
from tenants.outbound import DestinationRefused, ResponseTooLarge, guarded_session

TIMEOUT_SECONDS = 5
NO_MAIL_SERVER = "No mail server is set. The server's operator sets one in FLEETLENS_EMAIL_URL."
UNREADABLE = "The server's secret key has changed. Enter the address again, and replace a webhook's signing secret."

logger = logging.getLogger(__name__)


def attempt(delivery: Delivery) -> str:
    """Send a delivery once, and return why it failed, or an empty string.

    The words are ours, because libraries' errors quote the secret address.
    """
    try:
        match delivery.destination.channel:
            case Destination.Channel.EMAIL:
                return _mail(delivery)
            case Destination.Channel.SLACK:
                return _post(delivery.destination, channels.as_slack(delivery), {})
            case _:
                return _post(delivery.destination, *channels.as_webhook(delivery))
    except ValidationError:
        return UNREADABLE
    except Exception as error:  # or one destination's oddity would lose the outcomes of the others
        logger.error("Delivery %s raised %s.", delivery.pk, type(error).__name__)
        return f"It could not be sent ({type(error).__name__})."


def _post(destination: Destination, body: str, headers: dict[str, str]) -> str:
    headers = headers | {"Content-Type": "application/json", "User-Agent": f"Fleetlens/{scanner.__version__}"}
    try:
        with guarded_session() as session:
            answer = session.post(
                destination.url, body.encode(), headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
    except (DestinationRefused, ResponseTooLarge) as refusal:
        return str(refusal)
    except requests.Timeout:
        return f"No answer within {TIMEOUT_SECONDS} seconds."
    except requests.exceptions.SSLError:
        return "TLS failed. Its certificate may be expired, for another name, or from an unknown authority."
    except requests.RequestException:
        return "Its name did not resolve, or the connection was refused or broken."
    if 200 <= answer.status_code < 300:
        return ""
    if answer.is_redirect:
        return f"It answered HTTP {answer.status_code}. Redirects are not followed: give the final address."
    names_cause = destination.channel == Destination.Channel.SLACK and re.fullmatch(rb"[a-z_]{1,50}", answer.content)
    return f"It answered HTTP {answer.status_code}{f' ({answer.content.decode()})' if names_cause else ''}."


def _mail(delivery: Delivery) -> str:
    """Send an email, and add those who were accepted to `delivered_to`, which is stored with the outcome."""
    if not settings.EMAIL_URL:
        return NO_MAIL_SERVER
    waiting = [each for each in delivery.destination.recipients if each not in delivery.delivered_to]
    if not waiting:
        return ""
    try:
        faults = send_to(waiting, channels.as_email(delivery), timeout=TIMEOUT_SECONDS)
    except MAIL_FAULTS as fault:
        faults = dict.fromkeys(waiting, fault)
    delivery.delivered_to += [each for each in waiting if each not in faults]
    if not faults:
        return ""
    why = describe_mail_fault(next(iter(faults.values())))
    return f"It did not reach {', '.join(faults)}. {why}" if delivery.delivered_to else why
