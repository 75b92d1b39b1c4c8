import pytest

from arena import InvalidError, with_parameters
from arena.parameters import split_parameters


@pytest.mark.parametrize(
    ("typed", "bot", "variables"),
    [
        ("mine:risk=0.5, Max_Depth=3", "mine", {"PARAM_RISK": "0.5", "PARAM_MAX_DEPTH": "3"}),
        (r"C:\bots\mine:net=D:\a=b.npz", r"C:\bots\mine", {"PARAM_NET": r"D:\a=b.npz"}),
        (r"C:\runs\lr=3\mine", r"C:\runs\lr=3\mine", {}),
        (f"mine:long={'1' * 300}", "mine", {"PARAM_LONG": "1" * 300}),
    ],
)
def test_parameters_follow_a_colon(typed, bot, variables):
    assert split_parameters(typed) == (bot, variables)


def test_a_path_that_exists_has_no_parameters(tmp_path):
    (folder := tmp_path / "run:lr=3").mkdir()
    assert split_parameters(str(folder)) == (str(folder), {})


@pytest.mark.parametrize("listed", ["a=1,A=2", "a=1,b", "max-depth=1", "=1"])
def test_a_bad_list_is_refused(listed):
    with pytest.raises(InvalidError, match=r"twice|is no parameter"):
        split_parameters(f"mine:{listed}")


def test_parameters_are_added_to_those_that_a_bot_has():
    assert with_parameters("mine") == "mine"
    assert with_parameters("mine:a=1,b=2", B=0.5, bot=True) == "mine:a=1,b=0.5,bot=1"
    with pytest.raises(InvalidError, match="no comma"):
        with_parameters("mine", a="1,b=2")
