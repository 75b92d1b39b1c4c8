# Runs inside an image, and prints what it offers a bot: "versions TOOL N" or "packages NAME N".
# Fails if the image lacks what a bot's build needs. $1 is the version of the arena.

has() { command -v "$1" > /dev/null; }

for tool in head tar gzip; do has $tool || exit 1; done

version() {
  name=$1
  shift
  has "$1" || return
  echo "versions $name $("$@" 2> /dev/null | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)"
}
version Python python3 --version
version Node.js node --version
version Java javac --version
version Go go version
version Rust rustc --version
version Cargo cargo --version
version GCC gcc -dumpfullversion
version Make make --version
version CMake cmake --version
version glibc getconf GNU_LIBC_VERSION

has python3 && python3 - "$1" << 'END'
import sys
from importlib import metadata, util

found = {each.metadata["Name"].lower(): each.version for each in metadata.distributions()}
if util.find_spec("scopone"):
    found.setdefault("scopone-arena", sys.argv[1])
found.pop("pip", None)
for name in sorted(found):
    print("packages", name, found[name])
END
exit 0
