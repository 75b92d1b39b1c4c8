from arena_core.processes.output import OutputBuffer, TurnLabel, split_marks


def printed(most_bytes, *turns):
    """The text, and the part of it that each move's mark begins."""
    output = OutputBuffer(most_bytes)
    for move, said in enumerate(turns, 1):
        output.begin(TurnLabel("1-1-0-0-0-1", 1, move))
        output.add(said.encode())
    text, marks = split_marks(output.marked_text())
    assert text == output.text()
    ends = [mark.offset for mark in marks[1:]] + [None]
    return {mark.move: text[mark.offset : end] for mark, end in zip(marks, ends, strict=True)}


def test_marks_part_the_text_by_turn_and_leave_it_unchanged():
    assert printed(100, "è 東\n", "", "no newline", "b\n") == {
        1: "è 東\n",
        3: "no newline",
        4: "b\n",
    }


def test_marks_stay_true_when_the_middle_is_left_out():
    gap = "\n[arena] 8 bytes are left out here\n"
    by_move = printed(12, "aaaa", "bbbb", "cccc", "dddd", "eeee")
    assert by_move == {1: "aaaa", 2: "bb" + gap, 4: "dd", 5: "eeee"}
