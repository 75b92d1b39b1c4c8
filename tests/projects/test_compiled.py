import pytest

from tests.arena.bundles.making import pe
from tests.projects.everywhere import Project, each_of

pytestmark = pytest.mark.toolchain

IN_C = r"""
#include <stdio.h>
#include <string.h>
#include "sizes.h"
static char line[LINE];
static void copy(const char *from, const char *key, const char *ends) {
    from = strstr(from, key);
    printf("%.*s", (int) strcspn(from, ends), from);
}
int main(void) {
    puts("{\"ready\": {}}");
    while (!fflush(stdout) && fgets(line, sizeof line, stdin)) {
        char *legal = strstr(line, "\"legal\":");
        if (!legal) continue;
        printf("{\"reply\": {"), copy(line, "\"id\":", ",}");
        printf(","), copy(legal, "\"card\":", ",}");
        printf(","), copy(legal, "\"captured\":", "]"), puts("]}}");
    }
}
"""
SOURCES = {"code/loop.c": IN_C, "config/sizes.h": "#define LINE (KB * 1024)"}
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(asso C)
add_executable(asso code/loop.c)
target_include_directories(asso PRIVATE config)
target_compile_definitions(asso PRIVATE KB=64)
"""
MAKE = "asso: code/loop.c\n\t$(CC) -Iconfig -DKB=64 -o $@ $<\n"


@each_of(
    Project("cmake", {**SOURCES, "CMakeLists.txt": CMAKE}, tools=("cmake", "gcc")),
    Project("make", {**SOURCES, "Makefile": MAKE}, tools=("make", "gcc")),
    Project("windows-program", {"bot.exe": pe()}, refusal=("for Windows", "its source")),
    Project("typescript", {"src/index.ts": ""}, refusal=("TypeScript", "tsc")),
    Project(
        "backslash",
        {"bot.toml": r'run = "node js\bot.js"', "js/bot.js": ""},
        refusal=("backslash", "js/bot.js"),
    ),
)
def test_a_project_fares_the_same_under_every_command(everywhere, project):
    everywhere(project)
