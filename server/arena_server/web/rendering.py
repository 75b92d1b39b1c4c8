"""The templates, and what they may use."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from arena_core.base.phrases import command, count, duration, file_size, zone_label
from arena_core.formats import knockout_words, verdict
from arena_core.formats.field_words import field_size
from arena_core.formats.knockout_words import pairing_length
from arena_core.formats.ladder_ratings import SCALE_NOTE
from arena_core.formats.registry import is_continuous
from arena_server.web import urls, wording
from arena_server.web.markdown import post_html


def _with_query(query: Mapping[str, object], key: str, value: object) -> str:
    return f"?{urlencode({**query, key: value})}"


_templates = Environment(
    loader=ChoiceLoader([PackageLoader("arena_server.web"), PackageLoader("arena_core.viewer")]),
    autoescape=True,
    undefined=StrictUndefined,
    # No `trim_blocks`: it would join a line that ends in a tag to the next, with no space.
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    urls=urls,
    wording=wording,
    knockout=knockout_words,
    verdict=verdict,
    command=command,
    field_size=field_size,
    pairing_length=pairing_length,
    post_html=post_html,
    with_query=_with_query,
)
_templates.globals.update(is_continuous=is_continuous, LADDER_SCALE=SCALE_NOTE)
_templates.filters.update(
    number="{:,}".format,
    elo="{:.0f}".format,
    count=count,
    duration=duration,
    file_size=file_size,
    zone_label=zone_label,
    ms=wording.milliseconds,
    points=wording.points,
    sentence=wording.sentence,
    signed=wording.signed,
)


def render(template: str, /, **context: Any) -> str:
    return _templates.get_template(template).render(context)
