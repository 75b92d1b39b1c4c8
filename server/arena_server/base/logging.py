"""The process's own log, on stderr: lines for a person, or JSON for a program."""

import json
import logging
import re
from datetime import UTC, datetime
from enum import StrEnum

from arena.printable import printable

# Nothing should log a secret in the first place. This is for what a library might.
_SECRETS = re.compile(r"\barena_[0-9a-f]{48}\b|(?<=://)[^/\s:@]*:[^/\s]*(?=@)|(?<=password=)\S+")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


def start_logging(format: LogFormat, level: LogLevel) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if format is LogFormat.JSON else _Text())
    logging.basicConfig(handlers=[handler], force=True)
    for package in ("arena_core", "arena_server"):
        logging.getLogger(package).setLevel(level.name)


class _Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        return printable(_redacted(super().format(record)), keep="\n\t")


class _Json(logging.Formatter):
    """Whatever a call passes as `extra` becomes a field."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _redacted(record.getMessage()),
        }
        for name in vars(record).keys() - _STANDARD:
            value = getattr(record, name)
            line[name] = value if isinstance(value, int | float) else _redacted(str(value))
        if record.exc_info:
            line["exception"] = _redacted(self.formatException(record.exc_info))
        return json.dumps(line)


def _redacted(text: str) -> str:
    return _SECRETS.sub("***", text)
