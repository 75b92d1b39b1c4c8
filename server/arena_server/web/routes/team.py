"""A team's own page, and the forms on it other than the upload."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from arena.client import Client
from arena.errors import InvalidError
from arena.values import Bot, Role
from arena_core.base.names import quoted
from arena_server.results import team_history
from arena_server.store.models import utc_now
from arena_server.store.paging import cut
from arena_server.store.privacy import seen_by
from arena_server.tournaments import outlook
from arena_server.web import urls
from arena_server.web.forms import text
from arena_server.web.routes.ratings import trend_of
from arena_server.web.routing import Routes
from arena_server.web.site import Site
from arena_server.web.users import User

routes = Routes("/team")

_VERSIONS, _MATCHES, _PRACTICE = 6, 8, 4


@routes.get("")
async def team_page(site: Site, request: Request) -> Response:
    user = await User.of(site, request)
    team = user.caller.team
    if user.caller.role is not Role.TEAM or team is None:
        return user.redirect(user.home)
    bots, hosting = await user.ask(lambda client: (client.bots(), client.hosting()))
    own = {bot.bot: bot for bot in bots if bot.bot.partition("/")[0] == team}
    wanted = request.query_params.get("bot") or await site.read(team_history.latest_bot, team)
    shown = own.get(wanted or "") or next(iter(own.values()), None)
    online = {bot.bot: bot.capacity for bot in bots if bot.capacity}
    coming = [
        (each, await site.read(outlook.of_team, each.name, team, online, site.config.limits))
        for each in await site.unfinished()
    ]
    return await user.page(
        "team.html",
        team=team,
        own=own,
        shown=shown,
        ready=[bot.bot for bot in bots if bot.online],
        hosting=hosting,
        coming=[(t, o) for t, o in coming if t.state == "open" or o.entries or o.may_enter],
        now=utc_now(),
        practice=await site.read(seen_by(user.caller, team_history.practice), team, _PRACTICE),
        losses=await site.read(seen_by(user.caller, team_history.losses), team, _MATCHES),
        faults=await site.read(seen_by(user.caller, team_history.faults), team, _MATCHES),
        always_private=site.config.private_practice,
        **(await _about(user, shown) if shown else {}),
    )


async def _about(user: User, bot: Bot) -> dict[str, Any]:
    versions = await user.ask(lambda client: client.versions(bot.bot))
    page = cut(versions[::-1], urls.paging(user.request, _VERSIONS))
    return {"versions": page, **await trend_of(user.site, user.request, bot.bot)}


@routes.post("/use")
async def use_version(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def use(client: Client) -> str:
        version = client.use_version(text(form, "version"))
        return f"Now current: {version}. It plays wherever entries have yet to close."

    async with user.form() as form:
        return await user.act(use)


@routes.post("/enter")
async def enter(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def enter_bot(client: Client) -> str:
        name, bot, already_in = text(form, "tournament"), text(form, "bot"), dict[str, str]()
        tournament = client.enter(name, bot, on_already_in=already_in.__setitem__)
        if already_in:
            return f"{already_in[bot]} was already in {tournament.name}, so nothing changed."
        return f"Entered {bot} in {tournament.name}."

    async with user.form() as form:
        return await user.act(enter_bot)


@routes.post("/withdraw")
async def withdraw(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def withdraw_bot(client: Client) -> str:
        tournament = client.withdraw(text(form, "tournament"), bot := text(form, "bot"))
        return f"Withdrew {bot} from {tournament.name}."

    async with user.form() as form:
        return await user.act(withdraw_bot)


@routes.post("/challenge")
async def challenge(site: Site, request: Request) -> Response:
    user = await User.of(site, request)

    def start(client: Client) -> str:
        boards = text(form, "boards")
        if not urls.is_number(boards):
            raise InvalidError(f"boards must be a whole number, not {quoted(boards)}.")
        bot, opponent, private = (text(form, each) for each in ("bot", "opponent", "private"))
        practice = client.challenge(bot, opponent, int(boards), private=bool(private))
        return f"Started {practice.name}. Its score is under Practice; reload to see it change."

    async with user.form() as form:
        return await user.act(start)
