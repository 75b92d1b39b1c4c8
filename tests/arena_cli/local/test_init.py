import shutil
from pathlib import Path

import pytest

from arena_cli.local.templates import LANGUAGES, template_for
from tests.arena_cli.local_bots import write


def test_a_new_bot_is_python_and_comes_with_what_to_do_next(arena):
    said = arena("init", "my bot")
    assert "def play(" in Path("my bot/bot.py").read_text()
    assert "arena check 'my bot'" in said
    assert "arena match 'my bot' house/greedy" in said


@pytest.mark.parametrize(
    ("typed", "language"),
    [("JS", "javascript"), ("c++", "cpp"), ("golang", "go"), ("rs", "rust"), ("Java", "java")],
)
def test_a_language_goes_by_its_usual_names(arena, typed, language):
    made = arena.json("init", "mine", "--language", typed)
    assert made["language"] == language
    assert {"bot.toml", template_for(language).entry} <= {Path(file).name for file in made["files"]}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_search_bot_differs_from_the_plain_one_only_in_its_entry_file(arena, language):
    arena("init", "plain", "--language", language)
    assert "--move-ms 50" in arena("init", "search", "--language", language, "--search")
    plain, search = (
        {(path.name, path.read_text()) for path in Path(folder).iterdir()}
        for folder in ("plain", "search")
    )
    assert [name for name, _ in plain ^ search] == [template_for(language).entry] * 2


def test_an_unknown_language_is_refused_with_the_choices(arena):
    error = arena.error("init", "mine", "--language", "pyton")
    assert 'Did you mean "python"?' in error
    assert "rust" in error
    assert not Path("mine").exists()


@pytest.mark.parametrize("existing", ["mine/BOT.JS", "mine/bot.py", "mine"])
def test_nothing_is_written_over_or_beside_another_bot(arena, existing):
    write(existing, "precious")
    assert existing in arena.error("init", "mine", "--language", "js")
    assert [str(path) for path in Path().rglob("*") if path.is_file()] == [existing]
    assert Path(existing).read_text() == "precious"


def test_a_folder_with_other_files_is_welcome(arena):
    write("README.md", "notes")
    arena("init", ".")
    assert Path("bot.py").exists()


@pytest.mark.toolchain
@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "python"])
def test_a_new_bot_passes_its_checks(arena, language):
    if not shutil.which(tool := template_for(language).tool):
        pytest.skip(f"{tool} is not installed")
    arena("init", "mine", "--language", language)
    assert arena.json("check", "mine")["passed"]
