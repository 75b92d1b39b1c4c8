"""Streams a log out of the store: a batch of tournaments, and then their matches, page by page."""

from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TypeVar

from nacl.signing import SigningKey

from arena_core.match_log.lines import LogSelection
from arena_core.match_log.signing import LogSigner
from arena_server.results import log_sections, packed
from arena_server.results.reader import Reader

T = TypeVar("T")

_PAGE_MATCHES = 100
_BATCH_ROWS = 2000
_CHUNK_BYTES = 256 * 1024
# What writing them out costs, as rows that take as long to read.
_ROWS_A_MATCH, _ROWS_A_SECTION = 5, 20


@dataclass(frozen=True)
class LogChunk:
    data: bytes
    matches_sent: int
    matches_total: int


async def export(
    reader: Reader, key: SigningKey | None, tournament: str | None, selection: LogSelection
) -> AsyncGenerator[LogChunk]:
    """Signed, if there is a key."""
    sizes, total = await reader.read(log_sections.contents, tournament, selection)
    costs = {tournament_id: rows + _ROWS_A_SECTION for tournament_id, rows in sizes.items()}
    rows, sent = total * _ROWS_A_MATCH + sum(costs.values()), 0
    signer = LogSigner(key) if key else None
    for batch in _batches(costs.items(), _BATCH_ROWS):
        async with aclosing(_lines(reader, rows, batch, selection)) as pieces:
            async for lines, is_header in pieces:
                for data in _chunks(signer.marked(lines) if signer and is_header else lines):
                    if signer:
                        signer.add(data)
                    sent += 0 if is_header else data.count(b"\n")
                    # More pairings may have ended since they were counted.
                    yield LogChunk(data, sent, max(sent, total))
    if signer:
        yield LogChunk(signer.last_line(), sent, max(sent, total))


async def _lines(
    reader: Reader, rows: int, ids: list[int], selection: LogSelection
) -> AsyncGenerator[tuple[bytes, bool]]:
    """Each tournament's line, marked True, and after it the lines of its matches."""
    lines, sections = await reader.read_and_compute(
        rows, packed.tournament_lines, log_sections.sections, ids, selection
    )
    headers = deque(zip(ids, lines, strict=True))
    async for page in _pages(reader, rows, sections, selection):
        for tournament_id, matches in sorted(page.items()):
            while headers and headers[0][0] <= tournament_id:
                yield headers.popleft()[1], True
            yield matches, False
    for _, line in headers:
        yield line, True


async def _pages(
    reader: Reader, rows: int, sections: log_sections.LogSections, selection: LogSelection
) -> AsyncIterator[Mapping[int, bytes]]:
    if selection.match_id is not None:
        line = await reader.read(log_sections.one_match_line, selection.match_id)
        yield {sections.tournament_ids[0]: line}
        return
    # Pairings that share a page fit in it, so only a pairing on its own is read in parts.
    for ids in _batches(sections.pairings.items(), _PAGE_MATCHES):
        part = replace(sections, pairings={each: sections.pairings[each] for each in ids})
        after: log_sections.Place | None = (0, 0, 0)
        while after:
            page, after = await reader.read_rows(
                rows, log_sections.matches, part, after, _PAGE_MATCHES
            )
            yield page


def _batches(sized: Iterable[tuple[T, int]], most: int) -> Iterator[list[T]]:
    """Runs of items whose sizes add up to no more than `most`. A larger item goes alone."""
    batch, total = list[T](), 0
    for item, size in sized:
        if batch and total + size > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch


def _chunks(data: bytes) -> list[bytes]:
    return [data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES)]
