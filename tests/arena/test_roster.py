import pytest

from arena import InvalidError
from arena.roster import read_roster

TEAMS = ["Rossi", "Caffè Più", "Verdi, Neri"]
CLEAN = 'Team,Email\nRossi,a@x.org\nCaffè Più,b@x.org\n"Verdi, Neri",c@x.org\n'
SEMICOLONS = "Team;Email\nRossi;a@x.org\nCaffè Più;b@x.org\nVerdi, Neri;c@x.org\n"

SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "carriage returns": CLEAN.replace("\n", "\r").encode(),
    "declared separator": f"sep=;\n{SEMICOLONS}".encode(),
    "title": f"Winter cup, 2030;\n;\n{SEMICOLONS}".encode(),
    "title like a heading": f"Teams\n\n{CLEAN}".encode(),
    "blank rows": CLEAN.replace("\n", "\n,\n\n").encode(),
    "total": f"{CLEAN}Total,3\n".encode(),
    "heading on each page": (CLEAN + CLEAN).encode(),
    "decomposed accents": CLEAN.replace("è", "e\u0300").encode(),
    "padding": CLEAN.replace("Rossi", " Rossi\u00a0").replace("Team", "TEAM NAME ").encode(),
    "a row a member": (
        "Nome;Squadra\nAda;Rossi\nUgo;ROSSI\nEva;Caffè Più\nLia;\nPio;Verdi, Neri\n"
    ).encode(),
    "one column": "team\nRossi\nCaffè Più\nVerdi, Neri\n".encode(),
    "no heading": "Rossi\nCaffè Più\nVerdi, Neri".encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "roster.csv"


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_a_roster_reads_alike(path, saved):
    path.write_bytes(saved)
    assert read_roster(path) == TEAMS


def test_columns_without_a_known_heading_are_not_guessed(path):
    path.write_text("Email,Entrant\na@x.org,Rossi\nb@x.org,Verdi\n")
    with pytest.raises(InvalidError, match="--column"):
        read_roster(path)
    assert read_roster(path, "entrant") == ["Rossi", "Verdi"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "names no team"),
        (b"team,email\n", "names no team"),
        (b"PK\x03\x04\x00\x00", "not text"),
    ],
)
def test_a_file_without_teams_is_refused_with_the_cause(path, saved, cause):
    path.write_bytes(saved)
    with pytest.raises(InvalidError, match=cause):
        read_roster(path)


def test_a_workbook_is_refused_with_the_fix(tmp_path):
    with pytest.raises(InvalidError, match="Save the sheet as CSV"):
        read_roster(tmp_path / "teams.xlsx")
