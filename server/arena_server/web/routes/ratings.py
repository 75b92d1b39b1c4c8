"""The ratings, and each bot's page."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from arena.values import RatingPoint
from arena_server.results import bot_history
from arena_server.store import bots, ratings
from arena_server.store.paging import cut
from arena_server.web import urls
from arena_server.web.charts import ChartScale, TrendLine
from arena_server.web.routing import BOT, Routes
from arena_server.web.site import Site

routes = Routes()

_RATINGS = 50
_RECORDS = 10
_TREND_POINTS = 120


@routes.get("/ratings")
async def ratings_page(site: Site, request: Request) -> Response:
    listing = await site.ratings(request)
    current = await site.read(bots.current_names)
    current_first = sorted(listing.ratings, key=lambda rating: rating.bot not in current)
    page = cut(current_first, urls.paging(request, _RATINGS))
    return await site.page(
        request,
        "ratings.html",
        listing=listing,
        page=page,
        current=current,
        scale=ChartScale.around(page.items) if page.items else None,
        apart=any(rating.group for rating in listing.ratings),
    )


@routes.get(BOT)
async def bot_page(site: Site, request: Request) -> Response:
    bot = await site.read(bots.find, urls.path_bot(request))
    lists = {
        query.__name__: await site.read(query, bot, urls.paging(request, _RECORDS, query.__name__))
        for query in (bot_history.versions, bot_history.opponents, bot_history.appearances)
    }
    return await site.page(
        request,
        "bot.html",
        bot=bot,
        totals=await site.read(bot_history.totals, bot),
        **await trend_of(site, request, bot.name),
        **lists,
    )


async def trend_of(site: Site, request: Request, bot: str) -> dict[str, Any]:
    """What trend.html needs."""
    history = await site.read(ratings.history, bot)
    # Each pool and a ladder have scales of their own, so one is drawn: by default, the first here.
    scales: dict[str, tuple[str, list[RatingPoint]]] = {}
    if versions := await site.read(bot_history.on_ladder, bot):
        scales["ladder"] = "ladder", versions
    for pool in dict.fromkeys(point.pool for point in reversed(history)):
        scales[urls.pool_id(pool)] = str(pool), [p for p in history if p.pool == pool]
    if (shown := request.query_params.get("pool")) not in scales:
        shown = next(iter(scales), None)
    points = scales[shown][1][-_TREND_POINTS:] if shown else []
    trend = TrendLine.of([point.rating for point in points]) if points else None
    return {"scales": scales, "scale_shown": shown, "history": points, "trend": trend}
