import pytest

from arena import InvalidError
from arena.roster import Roster, load_roster, read_roster
from tests.arena.workbooks import ods, xlsx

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


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Choose a name for your team (max 20 letters)", "When,{},Team size\n1,Rossi,2\n2,Verdi,3"),
        ("Come si chiama la vostra squadra?", "Ora;Nome;{}\n9:00;Ada;Rossi\n9:05;Ugo;Verdi"),
        ("Lab team", "Name,Group,{}\nAda,1,Rossi\nEva,2,Rossi\nUgo,1,Verdi"),
        ("Team's name", "Which team are you in?,{}\nmine,Rossi\nours,Verdi"),
        ("Groups", "First name,Last name,{}\nAda,Neri,Rossi\nUgo,Blu,Verdi"),
        ("Name", "{},Team members,Team leader's name\nRossi,2,Ada\nVerdi,3,Ugo"),
        ("Winter cup teams", "{}\nRossi\nVerdi"),
        ("Name", "Registered teams\n{}\nRossi\nVerdi"),
        ("Team", "Our teams,\nEmail,{}\na@x.org,Rossi\nb@x.org,Verdi"),
    ],
)
def test_the_column_about_teams_is_taken(path, heading, text):
    path.write_text(text.format(heading))
    roster = load_roster(path)
    assert (roster.column, list(roster.teams)) == (heading, ["Rossi", "Verdi"])


@pytest.mark.parametrize("names", [["Dream team", "Team A"], ["The A Team", "Lab team", "Verdi"]])
@pytest.mark.parametrize("layout", [("", "{}\n"), ("Name,Email\n", "{},a@x.org\n")])
def test_a_name_with_the_word_team_is_no_heading(path, names, layout):
    path.write_text(layout[0] + "".join(map(layout[1].format, names)))
    assert read_roster(path) == names


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Name,Surname\nAda,Neri", "'Name', 'Surname'"),
        ("Name,Hackathon team\nAda,Rossi", "'Name', 'Hackathon team'"),
        ("Lab team,Project team\nRossi,Verdi", "'Lab team', 'Project team'"),
        ("Registered teams\nEmail,Entrant\na@x.org,Rossi", "'Email', 'Entrant'"),
        ("Registered teams,\nEmail,Entrant\na@x.org,Rossi", "'Email', 'Entrant'"),
        ("Students\nAda\nUgo", "'Students'"),
    ],
)
def test_an_unclear_choice_lists_the_columns(path, text, columns):
    path.write_text(text)
    with pytest.raises(InvalidError, match=f"columns are {columns}\\. .*--column"):
        read_roster(path)


def test_a_gradebook_gives_only_its_students(path):
    path.write_text(
        "Student,SIS ID,Quiz\n,,Manual Posting\n  Points Possible,,10\n"
        '"Neri, Ada",7,9\n"Blu, Ugo",8,\nOverall average,,9\n'
    )
    assert load_roster(path, "student").teams == {
        "Neri, Ada": {"SIS ID": "7", "Quiz": "9"},
        "Blu, Ugo": {"SIS ID": "8", "Quiz": ""},
    }


def test_members_share_their_teams_other_columns_and_tokens_are_dropped(path):
    path.write_text("Team,Mail,Lab,mail,Token\nRossi,a,1,x,t\nROSSI,b,1,,t\n,c,2,,\n")
    teams = {"Rossi": {"Mail": "a; b", "Lab": "1", "mail (4)": "x"}}
    assert load_roster(path) == Roster(teams, "Team", without_team=1)


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_workbook_reads_like_its_csv(tmp_path, write):
    rows = [["Winter cup"], [], ["Team", "ID"], ["Caffè & Più", 1234567], [7, 0.5]]
    path = write(
        tmp_path / f"a.{write.__name__.upper()}", {"Notes": [["Bring cards"]], "2030": rows}
    )
    teams = {"Caffè & Più": {"ID": "1234567"}, "7": {"ID": "0.5"}}
    assert load_roster(path) == Roster(teams, "Team", "2030")


def test_of_several_sheets_with_teams_one_must_be_named(tmp_path):
    sheets = {name: [["Team"], [name]] for name in ("Monday", "Friday", "Old")}
    path = xlsx(tmp_path / "a.xlsx", sheets, hidden=["Old"])
    with pytest.raises(InvalidError, match=r"sheets 'Monday', 'Friday'\. .*--sheet"):
        load_roster(path)
    assert list(load_roster(path, sheet="friday").teams) == ["Friday"]


def test_a_team_merged_over_its_members_has_them_all(tmp_path):
    rows = [[], ["", "Team", "Member"], ["", "Rossi", "Ada"], ["", "", "Ugo"]]
    path = xlsx(tmp_path / "a.xlsx", {"Teams": rows}, merged="B3:B4")
    assert load_roster(path).teams == {"Rossi": {"Member": "Ada; Ugo"}}


@pytest.mark.parametrize(
    ("place", "limit"),
    [("Z30000", "500,000 cells"), ("Z1000000", "512 MiB|500,000"), ("XFD1048576", "too large")],
)
def test_a_workbook_with_a_far_cell_is_refused(tmp_path, place, limit):
    far = f'<row r="{place.lstrip("XFDZ")}"><c r="{place}"><v>1</v></c></row>'
    with pytest.raises(InvalidError, match=limit):
        load_roster(xlsx(tmp_path / "a.xlsx", {"Teams": [["Team"]]}, last_row=far))


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", "not a workbook"), ("a.xls", "as .xlsx")])
def test_what_is_no_readable_workbook_is_refused_with_the_fix(tmp_path, name, cause):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InvalidError, match=cause):
        read_roster(tmp_path / name)


def test_the_empty_rows_that_a_formatted_sheet_repeats_cost_nothing(tmp_path):
    cells = '<table:table-cell table:number-columns-repeated="16384"/>'
    empty = f'<table:table-row table:number-rows-repeated="1048570">{cells}</table:table-row>'
    path = ods(tmp_path / "a.ods", {"Teams": [["Team"], ["Rossi"]]}, last_row=empty)
    assert read_roster(path) == ["Rossi"]
