"""A real SMTP server on loopback."""

import asyncio
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP


class Mailbox:
    """`refusals` has the answer to each address that is not accepted, and `answer` that to a message."""

    def __init__(self):
        self.messages, self.recipients, self.refusals, self.answer = [], [], {}, "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients = sorted([*self.recipients, *envelope.rcpt_tos])
        return self.answer


@contextmanager
def mail_server(settings):
    mailbox, loop = Mailbox(), asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(mailbox, hostname="mail.test", loop=loop), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.sockets[0].getsockname()
    settings.EMAIL_URL = f"smtp://127.0.0.1:{settings.EMAIL_PORT}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield mailbox
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()
