"""How kernels are compiled, and where the result is kept.

Numba's own cache falls short in three ways. It notices a change only in a function's own file,
though the code holds its callees and tables too. It won't read from a folder that it can't write
to. And it passes over portable code, made with NUMBA_CPU_NAME=generic, unless that setting also
slows everything else that the process compiles.
"""
# mypy: allow-untyped-calls

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Final, TypeVar, cast

from numba import njit
from numba.core import caching
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_HERE: Final = Path(__file__).parent
# No kernel allocates or divides by zero, so none need count references or check a divisor.
_OPTIONS: Final[dict[str, Any]] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compiles on first use, for calls from Python and from compiled code."""
    compiled: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # There is nowhere to keep it, so each process compiles its own.
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compiles only as a part of the kernels that call it, which takes less time."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _engine_hash() -> bytes:
    sources = sorted([*_HERE.rglob("*.py"), *_HERE.parent.glob("*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The package's own folder, writable or not, if this kernel was compiled into it."""

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        locator = cls(py_func, py_file)
        index = f"{Path(py_file).stem}.{py_func.__qualname__}-*.nbi"
        return locator if any(Path(locator.get_cache_path()).glob(index)) else None


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (  # type: ignore[assignment]
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        _ReadOnlyLocator,
        caching.UserWideCacheLocator,
    )


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = self._impl.filename_base
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, _engine_hash())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, and SciPy, which takes most of a
        # second. Compiled code needs only its runtime.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if (own := self._load_overload(sig, target_context)) is not None:
                return own
        signature, (system, _, _), code = self._index_key(sig, target_context.codegen())
        portable = self._cache_file.load((signature, (system, "generic", ""), code))
        return portable and self._impl.rebuild(target_context, portable)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A read-only or full disk costs only time.
            super().save_overload(sig, data)
