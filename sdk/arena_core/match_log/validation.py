"""The types that a log's lines must have. Whether their values are true is checked elsewhere."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
)

from arena.settings import stored_settings
from arena.values import Settings
from arena_core.match_log.lines import LogHeader
from arena_core.referee.plan import MatchPlan, Timing
from scopone import Rules

_Milliseconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class InconsistentLogError(ValueError):
    """Logged data can't be true."""


def _rules(switches: dict[str, Any]) -> Rules:
    if unknown := switches.keys() - {each.name for each in fields(Rules)}:
        raise ValueError(f"unknown switch {min(unknown)!r}")
    return Rules(**switches)


class _StrictModel(BaseModel):
    model_config = ConfigDict(strict=True)


class _PlayData(_StrictModel):
    card: str
    captured: list[str]
    ms: _Milliseconds
    fault: str
    wall_ms: _Milliseconds = 0
    excused_ms: _Milliseconds = 0
    late_reply_ms: _Milliseconds | None = None


class _DealData(_StrictModel):
    plays: list[_PlayData]


class _MatchData(_StrictModel):
    id: str
    tournament: str
    round: NonNegativeInt
    pairing: NonNegativeInt
    board: NonNegativeInt
    half: NonNegativeInt
    attempt: NonNegativeInt
    duplicate: bool
    entrants: Annotated[list[str], Field(min_length=2, max_length=2), AfterValidator(tuple)]
    seats: Annotated[list[str], Field(min_length=4, max_length=4), AfterValidator(tuple)]
    rules: Annotated[dict[str, Any], AfterValidator(_rules)]
    seed: Annotated[str, Field(pattern="^[0-9a-f]{64}$"), AfterValidator(bytes.fromhex)]
    score: Annotated[list[int], Field(min_length=2, max_length=2)]
    forfeit: bool
    absent: list[int]
    deals: list[_DealData]


class _SettingsData(BaseModel):
    settings: Settings


class LocalMatchData(BaseModel):
    """What the line of a local match adds, unless 0.1.1 or earlier wrote it."""

    timing: Timing | None = None
    sha256: Annotated[list[str | None], Field(min_length=4, max_length=4)] = [None] * 4


_HEADER = TypeAdapter(LogHeader)


def validated_plan(data: dict[str, Any]) -> MatchPlan:
    """Validates a whole `match` line, and returns what it says was to be played."""
    with _naming_the_field():
        match = _MatchData.model_validate(data)
    return MatchPlan(**{each.name: getattr(match, each.name) for each in fields(MatchPlan)})


def validated_local(data: dict[str, Any]) -> LocalMatchData:
    with _naming_the_field():
        return LocalMatchData.model_validate(data)


def validated_header(data: dict[str, Any]) -> LogHeader:
    # Strict mode makes dataclasses, enums and times only from JSON text.
    with _naming_the_field():
        return _HEADER.validate_json(json.dumps(_with_margin(data)), strict=True)


def validated_settings(data: dict[str, Any]) -> Settings:
    """Those of a `tournament` line, whose other fields are not looked at."""
    with _naming_the_field():
        return _SettingsData.model_validate(_with_margin(data)).settings


def _with_margin(header: dict[str, Any]) -> dict[str, Any]:
    settings = header.get("settings")
    return header | {"settings": stored_settings(settings)} if type(settings) is dict else header


@contextmanager
def _naming_the_field() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        path = "".join(steps).removeprefix(".") or "the line"
        if first["type"] == "missing":
            raise InconsistentLogError(f"the field {path!r} is missing") from None
        is_object = first["type"] in ("model_type", "dataclass_type")  # their text names a class
        cause = "Input should be an object" if is_object else first["msg"]
        raise InconsistentLogError(f"{path} is malformed ({cause})") from None
