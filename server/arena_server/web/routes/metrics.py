"""Metrics for Prometheus."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response

from arena_server.web.routing import Routes
from arena_server.web.site import Site

routes = Routes()


@routes.get("/metrics")
async def metrics(site: Site, request: Request) -> Response:
    return Response(await site.referee.metrics(), media_type=CONTENT_TYPE_LATEST)
