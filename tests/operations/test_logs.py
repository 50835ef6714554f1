import json
import logging

import pytest

from console.operations.logs import RedactingJsonFormatter, RedactingTextFormatter

LEAKS = {
    "Internal Server Error: /me/1.2.739000.sesame/record.json": "/me/[redacted]/record.json",
    "GET /invitation/sesame 200": "GET /invitation/[redacted] 200",
    "Error handling request /sso/acme/callback?code=sesame&state=sesame": "/sso/acme/callback?[redacted]",
    "Cannot connect to redis://:sesame@cache:6379/0": "@cache:6379/0",
    "Cannot connect to smtp+tls://mailer:sesame@mail:587": "@mail:587",
    "Refused: Authorization: Bearer sesame4Xq9Lm2Zp7": "Refused",
    f"Unknown token fl_laptop_{'5e5a3e' * 8}": "Unknown token",
    "The key open-sesame-of-this-server was refused": "The key [redacted] was refused",
}


@pytest.mark.parametrize("formatter", [RedactingTextFormatter, RedactingJsonFormatter])
def test_secrets_are_hidden_in_messages_and_exceptions_and_the_rest_is_kept(formatter):
    for leak, kept in LEAKS.items():
        error = ValueError(leak)
        record = logging.makeLogRecord({"msg": "%s", "args": (leak,), "exc_info": (ValueError, error, None)})
        record.request = record.data = leak
        line = formatter(["open-sesame-of-this-server"]).format(record)
        assert ("sesame" in line, "5e5a3e" in line, line.count(kept)) == (False, False, 2), line


def test_a_record_is_one_line_of_json_whatever_it_quotes():
    message = 'One\n{"level": "forged"}\ud800'
    line = RedactingJsonFormatter([]).format(logging.LogRecord("rollups", logging.ERROR, "", 0, message, None, None))
    fields = json.loads(line.encode())
    assert (line.count("\n"), list(fields)) == (0, ["time", "level", "logger", "process", "message"])
    assert (fields["level"], fields["logger"], fields["message"]) == ("ERROR", "rollups", message)
