"""A seat that nobody may take."""

from dataclasses import dataclass

from arena_core.referee.seat import Answer, FaultKind, Notice
from scopone import View


@dataclass(frozen=True)
class VacantSeat:
    """Forfeits every match at once."""

    start_failure: str

    async def attend(self, match_id: str, luck: bytes) -> str | None:
        return self.start_failure

    async def ask(self, view: View) -> Answer:
        return Answer(0.0, 0.0, fault=FaultKind.ABSENT, detail=self.start_failure, sent=False)

    def tell(self, notice: Notice) -> None:
        pass

    async def leave(self) -> None:
        pass
