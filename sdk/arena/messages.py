"""The arena's values as protobuf messages, and back. Fields are matched by name."""

import dataclasses
from collections.abc import MutableSequence
from datetime import UTC, datetime
from enum import Enum
from typing import Any, TypeVar, get_args, get_origin

from google.protobuf.message import Message

from arena.errors import InvalidError
from arena.plain import field_types, is_value

T = TypeVar("T")
M = TypeVar("M", bound=Message)


def to_message(kind: type[M], /, **values: Any) -> M:
    """A message of this kind with the given fields; `None` leaves a field unset."""
    message = kind()
    _fill(message, values)
    return message


def from_message(kind: type[T], message: Message) -> T:
    """The dataclass that `message` carries. An unset field takes its default, or else `None`."""
    types, values = field_types(kind), dict[str, Any]()
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if _is_set(message, field.name):
            values[field.name] = _read(types[field.name], message, field.name)
        elif field.default is field.default_factory is dataclasses.MISSING:
            values[field.name] = None
    try:
        return kind(**values)
    except ValueError as error:
        raise InvalidError(str(error)) from None


def optional(message: Message, name: str) -> Any:
    """An optional field's value, or `None` if it is unset."""
    return getattr(message, name) if _is_set(message, name) else None


def _is_set(message: Any, name: str) -> bool:
    field = message.DESCRIPTOR.fields_by_name[name]
    if field.enum_type:
        return bool(getattr(message, name))
    return not field.has_presence or bool(message.HasField(name))


def _fill(message: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if value is None:
            continue
        field = message.DESCRIPTOR.fields_by_name[name]
        # Descriptors say so with `label` up to protobuf 6, and with `is_repeated` from then on.
        repeated = isinstance(getattr(message, name), MutableSequence)
        try:
            if field.enum_type:
                setattr(message, name, _enum_numbers(field)[value])
            elif repeated and field.message_type:
                for item in value:
                    _fill(getattr(message, name).add(), _fields(item))
            elif repeated:
                getattr(message, name).extend(value)
            elif isinstance(value, datetime):
                if value.tzinfo is None:
                    raise InvalidError(f"{name} needs a time zone, and {value} has none.")
                getattr(message, name).FromDatetime(value)
            elif field.message_type:
                getattr(message, name).SetInParent()
                _fill(getattr(message, name), _fields(value))
            else:
                setattr(message, name, value)
        except (KeyError, TypeError, ValueError):
            raise InvalidError(f"{name} can't be {value!r}.") from None


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _enum_numbers(field: Any) -> dict[str, int]:
    """The numbers of a proto enum by the SDK's words: FORMAT_ROUND_ROBIN is "round-robin"."""
    unspecified, *values = field.enum_type.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {v.name.removeprefix(prefix).lower().replace("_", "-"): v.number for v in values}


def _read(kind: Any, message: Any, name: str) -> Any:
    value = getattr(message, name)
    if get_origin(kind) is tuple:
        item = get_args(kind)[0]
        nested = is_value(item)
        return tuple(from_message(item, each) if nested else each for each in value)
    try:
        if kind is datetime:
            return value.ToDatetime(UTC)
        if issubclass(kind, Enum):
            numbers = _enum_numbers(message.DESCRIPTOR.fields_by_name[name])
            return kind({number: word for word, number in numbers.items()}[value])
    except (KeyError, ValueError, OverflowError):
        raise InvalidError(f"{name} has a value that this version doesn't know.") from None
    return from_message(kind, value) if is_value(kind) else value
