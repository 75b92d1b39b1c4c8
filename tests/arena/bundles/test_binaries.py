import pytest

from arena.bundles.binaries import foreign_binary
from tests.arena.bundles.making import elf, mach_o, pe


@pytest.mark.parametrize(
    ("program", "architecture", "built_for", "arena_cpu"),
    [
        (mach_o(), "amd64", "macOS on Arm", "x86-64"),
        (mach_o(), "aarch64", "macOS on Arm", "Arm"),
        (b"\xca\xfe\xba\xbe\0\0\0\2", "x86_64", "macOS", "x86-64"),
        (pe(), "AMD64", "Windows on x86-64", "x86-64"),
        (elf(183), "x86_64", "Linux on Arm", "x86-64"),
        (elf(62), "linux/arm64/v8", "Linux on x86-64", "Arm"),
        (elf(62, system=9), "amd64", "FreeBSD on x86-64", "x86-64"),
    ],
)
def test_a_foreign_binary_is_described(packed, bundle, program, architecture, built_for, arena_cpu):
    packed({"bin/my bot": program, "bot.toml": "run = \"cd bin && A=1 exec './my bot' -x\""})
    expected = f"this binary is for {built_for}, and the arena runs Linux on {arena_cpu}"
    assert foreign_binary(bundle, architecture).startswith(f"{expected}. Submit its source")


@pytest.mark.parametrize(
    "files",
    [
        {"bot": elf()},
        {"bot": "#!/bin/sh\n"},
        {"bot.js": "", "tool": mach_o()},
        {"bot": mach_o(), "bot.c": "int main() {}"},
    ],
    ids=["native", "script", "not started", "built again"],
)
def test_nothing_is_said_of_a_bot_that_can_run(packed, bundle, files):
    packed(files)
    assert foreign_binary(bundle, "amd64") is None
