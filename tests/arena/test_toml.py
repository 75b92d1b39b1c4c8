import pytest

from arena.toml import parse_toml


@pytest.mark.parametrize("part", ["a.", '"a.\\"b" . ', "'='\t.", '"".'])
@pytest.mark.parametrize("form", ["{}z = 1", "[{}z]", "x = {{ {}z = 1 }}"])
def test_a_key_of_endless_parts_is_refused(part, form):
    with pytest.raises(ValueError, match="nested more than 32 deep"):
        parse_toml(form.format(part * 3000))


@pytest.mark.parametrize("depth", [40, 5000])
def test_endless_brackets_are_refused(depth):
    with pytest.raises(ValueError, match="nested more than 32 deep"):
        parse_toml("x = " + "[" * depth + "]" * depth)


@pytest.mark.parametrize("prefix", ["", "0x"])
def test_a_number_too_long_to_print_is_refused(prefix):
    with pytest.raises(ValueError, match="too large"):
        parse_toml(f"x = [{prefix}{'1' * 5000}]")


def test_a_command_that_names_many_files_is_no_deep_key():
    build = "g++ " + " ".join(f"./src/part{number}.cpp" for number in range(200))
    assert parse_toml(f'a.b.build = "{build}"') == {"a": {"b": {"build": build}}}
