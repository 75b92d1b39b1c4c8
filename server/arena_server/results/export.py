"""Streams a log out of the store, a page of matches at a time."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass

from arena_core.match_log.lines import LogSelection, header_line
from arena_server.base.compute import ComputePool
from arena_server.results import log_sections
from arena_server.results.packed import match_lines
from arena_server.store.database import Store

_PAGE_MATCHES = 100
_PAGE_PAIRINGS = 200
_CHUNK_BYTES = 256 * 1024


@dataclass(frozen=True)
class LogChunk:
    data: bytes
    matches_sent: int
    matches_total: int


async def export(
    store: Store, compute: ComputePool, tournament: str | None, selection: LogSelection
) -> AsyncGenerator[LogChunk]:
    tournament_ids, total = await store.read(log_sections.contents, tournament, selection)
    sent = 0
    for tournament_id in tournament_ids:
        section = await store.read(log_sections.section, tournament_id, selection)
        for data in _chunks(header_line(section.header)):
            yield LogChunk(data, sent, total)
        async for page in _pages(store, section, selection):
            for data in _chunks(await compute.run_for_a_client(match_lines, page)):
                sent += data.count(b"\n")
                # More pairings may have ended since they were counted.
                yield LogChunk(data, sent, max(sent, total))


async def _pages(
    store: Store, section: log_sections.LogSection, selection: LogSelection
) -> AsyncIterator[list[log_sections.PackedMatch]]:
    if selection.match_id is not None:
        yield [await store.read(log_sections.one_match, selection.match_id)]
        return
    for start in range(0, len(section.pairing_ids), _PAGE_PAIRINGS):
        pairing_ids, after = section.pairing_ids[start : start + _PAGE_PAIRINGS], (0, 0, 0)
        while True:
            page, after = await store.read(
                log_sections.matches, section, pairing_ids, after, _PAGE_MATCHES
            )
            if page:
                yield page
            if len(page) < _PAGE_MATCHES:
                break


def _chunks(data: bytes) -> list[bytes]:
    return [data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES)]
