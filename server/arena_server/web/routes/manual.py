"""The manual. A page's address ends in its path in the repository, so relative links work."""

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from arena.errors import NotFoundError
from arena_core.base.version import VERSION
from arena_server.web import manual
from arena_server.web.routing import Routes
from arena_server.web.site import Site

routes = Routes()


@routes.get("/manual")
async def contents(site: Site, request: Request) -> Response:
    sections = await site.in_thread(manual.contents)
    return await site.page(request, "manual_contents.html", contents=sections, version=VERSION)


@routes.get("/manual/{path:path}")
async def manual_page(site: Site, request: Request) -> Response:
    if not (path := request.path_params["path"].rstrip("/")):
        return await contents(site, request)
    file = (await site.in_thread(manual.files)).get(path)
    shown: dict[str, object]
    if file is None:
        if not (listed := manual.files_in(path)):
            raise NotFoundError("the manual has no such page. Its contents are at /manual.")
        shown = {"listed": listed}
    elif file.suffix in (".png", ".svg"):
        return FileResponse(file)
    elif file.suffix == ".md":
        shown = {"page": await site.in_thread(manual.page, path)}
    else:
        shown = {"source": await site.in_thread(file.read_text, "utf-8")}
    sections = await site.in_thread(manual.contents)
    return await site.page(
        request, "manual.html", path=path, contents=sections, version=VERSION, **shown
    )
