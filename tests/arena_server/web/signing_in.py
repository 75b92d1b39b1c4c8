"""The pages that need a sign-in, as a program with a cookie jar sees them."""

import re
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from tests.arena_server.web.visiting import Answer, Document

_BOUNDARY = "a-boundary"

# It prints at every move, and in a match to 1 point it raises an error in its third turn.
TALKING_BOT = """
def play(view):
    print(f"<b>thinking</b> about move {len(view.plays) + 1}")
    if view.rules.target == 1 and 8 <= len(view.plays) < 12:
        raise ValueError("out of ideas")
    return view.legal[0]
"""


class SiteUser:
    """With `behind`, it speaks as a proxy does for the client at that address."""

    def __init__(self, server, behind=None, tls=None):
        self.server, self.cookies, self.csrf = server, {}, ""
        self._headers = {"X-Forwarded-For": behind} if behind else {}
        self._tls = tls

    def connect(self):
        where = {"host": "127.0.0.1", "port": self.server.web_port, "timeout": 60}
        return HTTPSConnection(**where, context=self._tls) if self._tls else HTTPConnection(**where)

    @property
    def headers(self):
        return self._headers | {"Cookie": "; ".join(map("=".join, self.cookies.items()))}

    def send(self, method, path, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, self.headers | (headers or {}))
            with connection.getresponse() as response:
                answer = Answer(response.status, response.headers, response.read())
        for line in answer.headers.get_all("set-cookie", ()):
            self.cookies |= {name: each.value for name, each in SimpleCookie(line).items()}
        if found := re.search('name="csrf" value="(.*?)"', answer.text):
            self.csrf = found[1]
        return answer

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, urlencode({"csrf": self.csrf} | fields), kind)

    def upload(self, file_name, content, **fields):
        parts = {f'name="{k}"': v.encode() for k, v in ({"csrf": self.csrf} | fields).items()}
        parts[f'name="file"; filename="{file_name}"'] = content
        body = b"".join(
            f"--{_BOUNDARY}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode()
            + data
            + b"\r\n"
            for head, data in parts.items()
        )
        kind = {"Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
        return self.send("POST", "/team/upload", body + f"--{_BOUNDARY}--\r\n".encode(), kind)

    def follow(self, answer):
        while answer.status == 303:
            answer = self.get(answer.headers["location"])
        return answer

    def try_token(self, token, path="/login"):
        self.get("/login")
        return self.post(path, token=token)

    def read(self, path):
        return words(self.get(path))

    def act(self, path, **fields):
        """The words of the page that a form leads to."""
        return words(self.follow(self.post(path, **fields)))


def signed_in(server, token, **options):
    user = SiteUser(server, **options)
    assert user.follow(user.try_token(token)).status == 200
    return user


def words(answer):
    assert answer.status == 200, answer.text
    return " ".join(Document(answer.text).text.split())
