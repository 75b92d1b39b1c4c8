"""The seat of a bot that is known to be unable to play."""

from dataclasses import dataclass

from arena_core.referee.seat import Answer, FaultKind, Notice
from scopone import View


@dataclass(frozen=True)
class VacantSeat:
    """Forfeits every match at once."""

    start_failure: str

    async def join_match(self, match_id: str, bot_seed: bytes) -> str | None:
        return self.start_failure

    async def ask(self, view: View) -> Answer:
        return Answer(0.0, 0.0, fault=FaultKind.ABSENT, detail=self.start_failure, sent=False)

    def tell(self, notice: Notice) -> None:
        pass

    async def leave(self) -> None:
        pass
