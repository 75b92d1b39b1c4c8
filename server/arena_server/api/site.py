"""SiteService."""

from collections.abc import AsyncIterator

from arena.messages import optional, to_message
from arena.v1 import site_pb2 as pb
from arena_server.api.calls import ANYONE, ORGANISER, STAFF, Call, Service
from arena_server.store import posts

service = Service(pb.DESCRIPTOR.services_by_name["SiteService"])


@service.open_to(ANYONE)
async def get_site_text(call: Call, request: pb.GetSiteTextRequest) -> pb.GetSiteTextResponse:
    return to_message(pb.GetSiteTextResponse, text=await call.reader.read(posts.site_text))


@service.open_to(ORGANISER)
async def set_site_text(call: Call, request: pb.SetSiteTextRequest) -> pb.SetSiteTextResponse:
    title, introduction = optional(request, "title"), optional(request, "introduction")
    text = await call.services.store.write(posts.set_text, title, introduction, call.by)
    return to_message(pb.SetSiteTextResponse, text=text)


@service.open_to(STAFF)
async def announce(call: Call, request: pb.AnnounceRequest) -> pb.AnnounceResponse:
    post = await call.services.store.write(posts.announce, request.text, call.by)
    return to_message(pb.AnnounceResponse, post=post)


@service.open_to(STAFF)
async def retract_announcement(
    call: Call, request: pb.RetractAnnouncementRequest
) -> pb.RetractAnnouncementResponse:
    post = await call.services.store.write(posts.retract, request.number, call.by)
    return to_message(pb.RetractAnnouncementResponse, post=post)


@service.open_to(STAFF)
async def list_posts(
    call: Call, request: pb.ListPostsRequest
) -> AsyncIterator[pb.ListPostsResponse]:
    for post in await call.reader.read(posts.history):
        yield to_message(pb.ListPostsResponse, post=post)
