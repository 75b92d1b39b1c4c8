"""Scripts that packing adds to a bundle, with which its build finds the program that it made."""

from arena.bundles.tree import File, Files

CMAKE_SCRIPT = ".arena/bot.cmake"
MAKE_SCRIPT = ".arena/make.sh"

_CMAKE = """\
# Adds the target arena_bot, which builds the executable that has the source ARENA_ENTRY and
# copies it to ARENA_OUTPUT. CMake reads this file after each project().
include_guard(GLOBAL)

# A bot keeps its assertions, as it does when it is compiled without CMake.
string(REGEX REPLACE "[-/]DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
string(REGEX REPLACE "[-/]DNDEBUG" "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

function(arena_find_executables folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      get_target_property(sources ${target} SOURCES)
      foreach(source ${sources})
        get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
        file(RELATIVE_PATH source "${CMAKE_SOURCE_DIR}" "${source}")
        if(source STREQUAL ARENA_ENTRY)
          set_property(GLOBAL APPEND PROPERTY arena_executables ${target})
        endif()
      endforeach()
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child ${children})
    arena_find_executables("${child}")
  endforeach()
endfunction()

function(arena_add_target)
  arena_find_executables("${CMAKE_SOURCE_DIR}")
  get_property(found GLOBAL PROPERTY arena_executables)
  if(NOT found)
    message(FATAL_ERROR "No add_executable() has the source ${ARENA_ENTRY}.")
  endif()
  list(GET found 0 target)
  add_custom_target(arena_bot VERBATIM COMMAND "${CMAKE_COMMAND}" -E copy
    "$<TARGET_FILE:${target}>" "${CMAKE_SOURCE_DIR}/${ARENA_OUTPUT}${CMAKE_EXECUTABLE_SUFFIX}")
  add_dependencies(arena_bot ${target})
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL arena_add_target)
"""

_MAKE = """\
# make.sh ENTRY OUTPUT: runs make, and links OUTPUT to the program made from the source ENTRY.
entry=$1 output=$2
fail() { echo "$1" >&2; exit 1; }

make -n -B 2>&1 | grep -qF -e "${entry##*/}" -e "*.${entry##*.}" ||
  fail "The Makefile's first target doesn't compile $entry."
touch .arena/started
# -B, since object files and programs in the bundle may be old, or for another system.
make -B || exit

made=$(find . -type f -perm -100 -newer .arena/started ! -name '*.so*' ! -name '*.dylib')
# Of several, take those that a change to the entry would put out of date.
program=$(echo "$made" | while read -r one; do
  make -q -W "$entry" "$one" > /dev/null 2>&1
  [ $? = 1 ] && echo "$one"
done)
program=${program:-$made}
[ -f "$program" ] ||
  fail "Can't tell which program of make's is the bot. Set build and run in bot.toml."
[ "$program" -ef "$output" ] || ln -sf "$program" "$output"
"""


def scripts_for(build: str | None) -> Files:
    scripts = {CMAKE_SCRIPT: _CMAKE, MAKE_SCRIPT: _MAKE}
    return {
        path: File.holding(text.encode()) for path, text in scripts.items() if path in (build or "")
    }
