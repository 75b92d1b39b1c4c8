"""The Scopone Arena SDK: `connect` plays a bot, and `Client` does everything else.

Each name is imported on first use, so `import arena` is quick and loads no gRPC.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.client import Client as Client
    from arena.errors import *  # noqa: F403
    from arena.grades import *  # noqa: F403
    from arena.loading import load_bot as load_bot
    from arena.local_matches import run_match as run_match
    from arena.local_matches import run_round_robin as run_round_robin
    from arena.logs import Decision as Decision
    from arena.logs import RecordedMatch as RecordedMatch
    from arena.logs import read_log as read_log
    from arena.logs import read_standings as read_standings
    from arena.match_reports import *  # noqa: F403
    from arena.parameters import with_parameters as with_parameters
    from arena.remote import connect as connect
    from arena.results import DealResult as DealResult
    from arena.results import Fault as Fault
    from arena.results import MatchResult as MatchResult
    from arena.values import *  # noqa: F403
else:
    _EXPORTS = {
        "client": "Client",
        "errors": """AlreadyExistsError ArenaError InvalidError LimitError NotAllowedError
            NotFoundError RefusedError RejectedError ReplacedError TokenError TooSlowError
            UnavailableError""",
        "grades": "Grade GradeStatus RosterCell RosterEntry Submission WinRate",
        "loading": "load_bot",
        "local_matches": "run_match run_round_robin",
        "logs": "Decision RecordedMatch read_log read_standings",
        "match_reports": """BotReport FirstFault LocalRating LostBoard MatchReport MeanWithInterval
            RoundRobinReport SprtReport""",
        "parameters": "with_parameters",
        "remote": "connect",
        "results": "DealResult Fault MatchResult",
        "values": """Assistant
            Act Bot BotKind Bracket Caller ClockChoice ClockKind Embargo Entrant
            EntrantStatus Format Hosting Pairing PairingState Pool Rating RatingList RatingPoint
            Post PostKind SiteText
            RefereeLoad Role Runtime SeatOutput Settings Standing Status Team Tie TieSide Tournament
            TournamentDetails TournamentState Version VersionChoice VersionState Worker
            OutputMark Removal SessionCredential""",
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return getattr(import_module(f"arena.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
