"""The part of `Client` that writes on the site."""

from arena.calls import Calls
from arena.messages import from_message
from arena.v1 import site_pb2 as pb
from arena.values import Post, SiteText


class SiteCalls(Calls):
    def site_text(self) -> SiteText:
        """The site's title, introduction and announcements."""
        answer = self._call(self._site.GetSiteText, pb.GetSiteTextRequest)
        return from_message(SiteText, answer.text)

    def set_site_text(
        self, *, title: str | None = None, introduction: str | None = None
    ) -> SiteText:
        """`None` leaves a text as it is, and "" removes it. The introduction is Markdown."""
        method, request = self._site.SetSiteText, pb.SetSiteTextRequest
        answer = self._call(method, request, title=title, introduction=introduction)
        return from_message(SiteText, answer.text)

    def announce(self, text: str) -> Post:
        """Puts Markdown on the home page and in the hall view."""
        answer = self._call(self._site.Announce, pb.AnnounceRequest, text=text)
        return from_message(Post, answer.post)

    def retract_announcement(self, number: int) -> Post:
        """Takes an announcement off the site. It stays among the `posts`."""
        method, request = self._site.RetractAnnouncement, pb.RetractAnnouncementRequest
        return from_message(Post, self._call(method, request, number=number).post)

    def posts(self) -> list[Post]:
        """Every title, introduction and announcement there has been, oldest first."""
        answers = self._stream(self._site.ListPosts, pb.ListPostsRequest)
        return [from_message(Post, answer.post) for answer in answers]
