"""What a program's first bytes say of the system and the CPU that it needs."""

from pathlib import Path
from typing import Literal

from arena.bundles.shell import programs_of
from arena.bundles.tree import File
from arena.bundles.unpacking import head_of, manifest_of

_HEAD_BYTES = 4096
_X86_64, _X86, _ARM, _ARM32, _RISCV = "x86-64", "32-bit x86", "Arm", "32-bit Arm", "RISC-V"
_POWER, _IBM_Z, _OTHER = "PowerPC", "IBM Z", "another CPU"
_ARCHITECTURES = {
    name: cpu
    for cpu, names in {
        _X86_64: ("amd64", "x86_64", "x86-64", "x64"),
        _X86: ("386", "i386", "i686", "x86"),
        _ARM: ("arm64", "aarch64"),
        _ARM32: ("arm", "armhf", "armv6l", "armv7l"),
        _RISCV: ("riscv64",),
        _POWER: ("ppc64le", "ppc64"),
        _IBM_Z: ("s390x",),
    }.items()
    for name in names
}
_ELF_CPUS = {3: _X86, 21: _POWER, 22: _IBM_Z, 40: _ARM32, 62: _X86_64, 183: _ARM, 243: _RISCV}
_ELF_SYSTEMS = {2: "NetBSD", 6: "Solaris", 9: "FreeBSD", 12: "OpenBSD"}
_MACH_O_CPUS = {7: _X86, 12: _ARM32, 0x01000007: _X86_64, 0x0100000C: _ARM}
_PE_CPUS = {0x14C: _X86, 0x1C4: _ARM32, 0x8664: _X86_64, 0xAA64: _ARM}


def is_program(file: File) -> bool:
    """Whether this is a binary for any system, or a script with a #! line."""
    head = file.head(_HEAD_BYTES)
    return head.startswith(b"#!") or _platform(head) is not None


def foreign_binary(bundle: Path, architecture: str = "") -> str | None:
    """Why the program that `run` starts can't run on Linux, on `architecture` if one is given."""
    manifest = manifest_of(bundle)
    if manifest.build:
        return None  # A binary in the bundle is then most likely a leftover, and gets replaced.
    name = architecture.lower().removeprefix("linux/").partition("/")[0]
    cpu = _ARCHITECTURES.get(name)
    for program in programs_of(manifest.run)[:4]:
        platform = _platform(head_of(bundle, program, _HEAD_BYTES) or b"")
        if platform and (platform[0] != "Linux" or (name and platform[1] != (cpu or _OTHER))):
            built_for = " on ".join(filter(None, platform))
            wanted = f"Linux on {cpu or name}" if name else "Linux"
            return (
                f"this binary is for {built_for}, and the arena runs {wanted}. "
                "Submit its source code, which the arena compiles, or build it for that system"
            )
    return None


def _platform(head: bytes) -> tuple[str, str] | None:
    """The system and the CPU; no CPU for a macOS binary that holds several."""
    if head.startswith(b"\x7fELF") and len(head) >= 20:
        machine = _number(head, 18, 2, "big" if head[5] == 2 else "little")
        return _ELF_SYSTEMS.get(head[7], "Linux"), _ELF_CPUS.get(machine, _OTHER)
    if head.startswith((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")):
        return "macOS", _MACH_O_CPUS.get(_number(head, 4, 4), _OTHER)
    # A Java class starts the same way, but goes on with its version, which is 45 or more.
    if head.startswith((b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")):
        return ("macOS", "") if _number(head, 4, 4, "big") < 45 else None
    start = _number(head, 0x3C, 4)
    if head.startswith(b"MZ") and head.startswith(b"PE\0\0", start):
        return "Windows", _PE_CPUS.get(_number(head, start + 4, 2), _OTHER)
    return None


def _number(data: bytes, start: int, size: int, order: Literal["little", "big"] = "little") -> int:
    return int.from_bytes(data[start : start + size], order)
