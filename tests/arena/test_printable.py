from arena.printable import printable


def test_what_a_terminal_would_act_on_is_escaped():
    assert printable("\x1b[2J\r\t\x9b\u202e\u2028\udcff") == r"\x1b[2J\r\t\x9b\u202e\u2028\udcff"


def test_accents_other_scripts_and_joined_emoji_stay():
    text = "Più\xa0東京 👩\u200d💻"
    assert printable(text) == text


def test_only_the_controls_asked_for_are_kept():
    assert printable("a\n\tb") == "a\n\\tb"
    assert printable("a\n\tb", keep="") == r"a\n\tb"
    assert printable("a\n\tb", keep="\n\t") == "a\n\tb"
