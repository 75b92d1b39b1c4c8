"""The page of those who run the arena, and its buttons."""

from functools import partial
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from arena.client import Client
from arena.values import Bot, Embargo, Team, Tournament, Version
from arena_server.web import live
from arena_server.web.forms import text
from arena_server.web.routing import Routes
from arena_server.web.site import Site
from arena_server.web.users import User

routes = Routes("/organiser")

_POLL_S = 5


class UnreadyTeam(NamedTuple):
    """A team that has no bot that could play now."""

    name: str
    bots: list[Bot]
    latest_upload: Version | None


@routes.get("")
async def organiser_page(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    load = await _load(user)
    tournaments = await user.ask(partial(_with_true_progress, await site.unfinished()))
    teams = [team for team in await user.ask(Client.teams) if not team.disabled]
    return await user.page(
        "organiser.html",
        tournaments=tournaments,
        embargoes=await user.ask(partial(_embargoes, tournaments)),
        teams=len(teams),
        unready=await user.ask(partial(_unready, teams)),
        role=user.caller.role,
        **load,
    )


@routes.get("/events")
async def load_events(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    await _load(user)
    source = partial(user.page_events, "organiser_load.html", partial(_load, user), _POLL_S)
    return live.stream(site, (user.credential, "load"), source)


@routes.post("/start")
async def start(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    async with user.form() as form:
        return await user.act(lambda api: f"Started {api.start(text(form, 'tournament')).name}.")


@routes.post("/pause")
async def pause(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    async with user.form() as form:
        name, reason = text(form, "tournament"), text(form, "reason")
        return await user.act(lambda api: f"Paused {api.pause(name, reason).name}.")


@routes.post("/resume")
async def resume(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    async with user.form() as form:
        return await user.act(lambda api: f"Resumed {api.resume(text(form, 'tournament')).name}.")


@routes.post("/reveal")
async def reveal(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def reveal_ties(client: Client) -> str:
        ties = client.reveal(text(form, "tournament"), rest=bool(text(form, "rest")))
        return "\n".join(
            f"Revealed: {tie.top.bot} against {tie.bottom.bot}, won by {tie.winner or 'neither'}."
            for tie in ties
            if tie.top and tie.bottom
        )

    async with user.form() as form:
        return await user.act(reveal_ties)


async def _load(user: User) -> dict[str, Any]:
    status = await user.ask(Client.status)
    return {"status": status, "spoken": " ".join(status.troubles), "settled": False}


def _with_true_progress(tournaments: list[Tournament], client: Client) -> list[Tournament]:
    return [client.grading(t.name) if t.settings.against else t for t in tournaments]


def _embargoes(tournaments: list[Tournament], client: Client) -> dict[str, Embargo]:
    knockouts = (t for t in tournaments if t.round and not t.settings.against)
    return {t.name: client.embargo(t.name) for t in knockouts if t.settings.embargo}


def _unready(teams: list[Team], client: Client) -> list[UnreadyTeam]:
    by_team: dict[str, list[Bot]] = {team.name: [] for team in teams}
    for bot in client.bots():
        by_team.get(bot.bot.partition("/")[0], []).append(bot)

    def latest_upload(bots: list[Bot]) -> Version | None:
        uploads = (version for bot in bots for version in client.versions(bot.bot))
        return max(uploads, key=lambda version: version.received_at, default=None)

    return [
        UnreadyTeam(name, bots, latest_upload(bots))
        for name, bots in by_team.items()
        if not any(bot.online for bot in bots)
    ]
