"""Streams a signed log out of the store, a page of matches at a time."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace

from nacl.signing import SigningKey

from arena_core.match_log.lines import LogSelection
from arena_core.match_log.signing import LogSigner
from arena_server.results import log_sections, packed
from arena_server.results.reader import FEW_ROWS, Reader, tournament_rows

_PAGE_MATCHES = 100
_PAGE_PAIRINGS = 200
_CHUNK_BYTES = 256 * 1024
# What writing them out costs, as rows that take as long to read.
_ROWS_A_MATCH, _ROWS_A_SECTION = 5, 50


@dataclass(frozen=True)
class LogChunk:
    data: bytes
    matches_sent: int
    matches_total: int


async def export(
    reader: Reader, key: SigningKey, tournament: str | None, selection: LogSelection
) -> AsyncGenerator[LogChunk]:
    tournament_ids, total = await reader.read(log_sections.contents, tournament, selection)
    sent, rows = 0, total * _ROWS_A_MATCH + len(tournament_ids) * _ROWS_A_SECTION
    signer = LogSigner(key)
    for tournament_id in tournament_ids:
        if rows <= FEW_ROWS:
            rows += await reader.read(tournament_rows, tournament_id)
        line, section = await reader.read_and_compute(
            rows, packed.tournament_line, log_sections.section, tournament_id, selection
        )
        for data in _chunks(signer.marked(line)):
            signer.add(data)
            yield LogChunk(data, sent, total)
        async for page in _pages(reader, rows, section, selection):
            for data in _chunks(page):
                signer.add(data)
                sent += data.count(b"\n")
                # More pairings may have ended since they were counted.
                yield LogChunk(data, sent, max(sent, total))
    yield LogChunk(signer.last_line(), sent, max(sent, total))


async def _pages(
    reader: Reader, rows: int, section: log_sections.LogSection, selection: LogSelection
) -> AsyncIterator[bytes]:
    if selection.match_id is not None:
        yield await reader.read(log_sections.one_match_line, selection.match_id)
        return
    for start in range(0, len(section.pairing_ids), _PAGE_PAIRINGS):
        part = replace(section, pairing_ids=section.pairing_ids[start : start + _PAGE_PAIRINGS])
        after: log_sections.Place | None = (0, 0, 0)
        while after:
            page, after = await reader.read_rows(
                rows, log_sections.matches, part, after, _PAGE_MATCHES
            )
            yield page


def _chunks(data: bytes) -> list[bytes]:
    return [data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES)]
