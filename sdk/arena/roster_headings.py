"""Which cell of a roster heads the teams' names. The words are English and Italian."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Row = list[str]

_WITHIN_ROWS = 30
_TEAM = {"team", "teams", "squadra", "squadre"}
_GROUP = {"group", "groups", "gruppo", "gruppi"}
_PLURAL = {"teams", "squadre", "groups", "gruppi"}
_NAME = {"name", "names", "nome", "nomi", "called", "chiama"}
# Best first: beside a column about teams, "name" is a person's. A phrase ranks after its word.
_PLAIN = {
    0: ("teamname", "nomesquadra", "nomedellasquadra", "nometeam"),
    1: ("team", "squadra"),
    2: ("teams", "squadre", "teamnames"),
    5: ("groupname", "nomegruppo", "group", "gruppo"),
    8: ("name", "nome", "names", "nomi"),
}
_PLAIN_RANKS = {word: rank for rank, words in _PLAIN.items() for word in words}
_TEAM_PHRASE, _GROUP_PHRASE, _NAME_RANK = 3, 6, 8


def _set_of(words: str) -> set[str]:
    return set(words.split())


_ARTICLES = _set_of("a an the s il la le di del della delle")
# A phrase is known to ask for the team only if it has no other words: "Dream team" is a name.
_ASKING = _set_of(
    """what which is are your you our of in on for do does will be want would like to please
    enter choose pick give chosen list all project lab course class contest competition tournament
    assignment assigned registered entered participating student scopone
    qual quale è come si tua vostra tuo vostro inserisci scegli elenco progetto iscritte"""
)
# With one of these, a heading that mentions the team is about something else.
_ATTRIBUTES = _set_of(
    """member members captain leader lead contact email mail phone size many motto description
    logo repository url membri componenti capitano referente"""
)
_OF_PEOPLE = _set_of(
    """student students studentid studentnumber studentname surname lastname firstname fullname
    familyname username studente studenti cognome matricola"""
)
_OF_OTHER_LISTS = _OF_PEOPLE | _set_of(
    "email emails emailaddress participants entrants players partecipanti iscritti"
)


class Heading(NamedTuple):
    """A cell that may head the teams. The least is the likeliest."""

    alone: bool
    """A title may use the same word, but stands alone in its row."""
    rank: int
    row: int
    column: int

    @property
    def is_plain(self) -> bool:
        return self.rank in _PLAIN


def heading_key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def best_headings(rows: Sequence[Row], wanted: str | None) -> list[Heading]:
    """The likeliest heading, and any in its row that are as likely."""
    rows = rows[:_WITHIN_ROWS]
    ranks = {heading_key(wanted): 0} if wanted else _PLAIN_RANKS
    found = [
        Heading(_filled(row) == 1, ranks[key], number, column)
        for number, row in enumerate(rows)
        for column, key in enumerate(map(heading_key, row))
        if key in ranks and row[column]
    ]
    if not wanted:
        found += _phrases(rows, found)
    best = min(found, default=None)
    return [each for each in found if best and each[:3] == best[:3]]


def may_head_people(header: Row, heading: Heading) -> bool:
    """Whether a column headed "name" stands beside a surname, or a column that may hold teams."""
    return heading.rank == _NAME_RANK and any(
        heading_key(cell) in _OF_PEOPLE or (words & (_TEAM | _GROUP) and not words & _ATTRIBUTES)
        for cell in header
        for words in [set(_words(cell))]
    )


def heads_another_list(line: str) -> bool:
    return heading_key(line) in _OF_OTHER_LISTS or line.endswith(":")


def likely_header(rows: Sequence[Row]) -> Row:
    """The first row that is no title."""
    most = max(map(_filled, rows[:_WITHIN_ROWS]), default=0)
    return next((row for row in rows if 2 * _filled(row) > most), [])


def _phrases(rows: Sequence[Row], plain: Sequence[Heading]) -> Iterator[Heading]:
    """Such as "Project team". Below a plain heading they are names, and above a table a title."""
    last = min((each.row for each in plain if not each.alone), default=len(rows))
    is_one_column = all(_filled(row) == 1 for row in rows)
    for number, row in enumerate(rows[: last + 1]):
        for column, words in enumerate(map(_words, row)):
            if (rank := _phrase_rank(words)) is None:
                continue
            if _filled(row) > 1:
                yield Heading(False, rank, number, column)
            elif is_one_column and not plain and (number == 0 or set(words) & (_PLURAL | _NAME)):
                yield Heading(True, rank, number, column)


def _phrase_rank(words: Sequence[str]) -> int | None:
    own = set(words) - _ARTICLES
    nouns, rest = own & (_TEAM | _GROUP), own - _TEAM - _GROUP
    is_list = bool(words) and words[-1] in _PLURAL  # "Winter cup teams"
    if not nouns or not (is_list or (rest and rest <= _ASKING | _NAME)):
        return None
    return (_TEAM_PHRASE if nouns & _TEAM else _GROUP_PHRASE) + (not rest & _NAME)


def _words(heading: str) -> list[str]:
    """Without a form's remark in brackets."""
    return re.findall(r"[^\W_]+", heading.casefold().partition("(")[0])


def _filled(row: Row) -> int:
    return sum(map(bool, row))
