"""What a form's outcome leaves for the page that follows it."""

from typing import NamedTuple

_SESSIONS_REMEMBERED = 1000


class FormNotice(NamedTuple):
    text: str
    failed: bool = False


class FormNotices:
    """The latest of each session, until it has been shown."""

    def __init__(self) -> None:
        self._waiting: dict[str, FormNotice] = {}

    def leave(self, credential: str, notice: FormNotice) -> None:
        self._waiting[credential] = notice
        if len(self._waiting) > _SESSIONS_REMEMBERED:
            del self._waiting[next(iter(self._waiting))]

    def take(self, credential: str) -> FormNotice | None:
        return self._waiting.pop(credential, None)
