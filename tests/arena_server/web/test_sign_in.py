"""Sessions, cookies, CSRF tokens and limits on the site."""

import ssl
import subprocess
from contextlib import ExitStack, closing
from http.cookies import SimpleCookie

import pytest

from arena_server.web.app import ROUTES
from tests.arena_server.web.signing_in import SiteUser, signed_in, words
from tests.support.server import unique, wait_until

FORMS = [route.path for each in ROUTES for route in each.bound_to(None) if "POST" in route.methods]


def test_cookie_holds_a_session_that_ends_at_sign_out(server):
    team, user = server.add_team(), SiteUser(server)
    answer = user.try_token(f" {team.token}\n")
    cookie = SimpleCookie(answer.headers["set-cookie"])["arena_session"]
    assert cookie["httponly"] and cookie["samesite"] == "lax" and int(cookie["max-age"]) > 43_000
    assert server.client(cookie.value).caller().team == team.name
    page = user.follow(answer)
    assert team.token not in str(answer.headers) + page.text and cookie.value not in page.text
    assert page.headers["cache-control"] == "no-store"
    assert page.headers["content-security-policy"] == (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
    assert "My page" in user.read("/ratings")

    assert "Your token" in user.act("/logout")
    user.cookies["arena_session"] = cookie.value
    assert "session has ended" in words(user.follow(user.get("/team")))


def test_rotating_a_token_signs_its_team_out(server):
    team = server.add_team()
    user = signed_in(server, team.token)
    server.organiser.rotate_token(team.name)
    assert "session has ended" in user.act("/team/enter", tournament="cup", bot="bot")


@pytest.mark.parametrize("cookie", ["", "session_" + "0" * 48, "the token"])
def test_site_never_falls_back_on_the_organisers_token(server, cookie):
    user = SiteUser(server)
    user.cookies["arena_session"] = cookie.replace("the token", server.organiser_token)
    assert user.get("/organiser").headers["location"] == "/login?next=%2Forganiser"
    assert user.try_token("").status == 403


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/ratings", "/ratings"), ("//a.test", "/team"), ("/%5Ca.test", "/team"), ("x:y", "/team")],
)
def test_sign_in_leads_only_to_this_site(server, wanted, reached):
    answer = SiteUser(server).try_token(server.organiser_token, f"/login?next={wanted}")
    assert answer.headers["location"] == reached


def test_every_form_needs_its_own_sessions_csrf_token(server):
    user, other = (signed_in(server, server.organiser_token) for _ in range(2))
    server.organiser.create_tournament(name := unique("cup"))
    server.organiser.enter(name, "house/greedy", "house/random")
    assert len(FORMS) > 10
    for path in FORMS:
        for csrf in ("", "è", other.csrf):
            answer = user.post(path, csrf=csrf, tournament=name, token=server.organiser_token)
            assert answer.status == 403 and "Nothing was changed" in answer.text, path
    assert server.organiser.tournament(name).state == "open"


@pytest.mark.parametrize("kind", ["multipart/form-data; boundary=b", "multipart/form-data", "x/y"])
def test_damaged_form_is_refused(server, kind):
    answer = SiteUser(server).send("POST", "/login", b"--b\r\n\xff\r\n", {"Content-Type": kind})
    assert answer.status in (400, 403)


def test_limits_hold_under_tls_with_a_certificate_for_another_host(start_server, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=arena"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True)
    limits = ["failed_logins=2", "upload_mb=1", "uploads_at_once=7"]
    flags = ["--tls-cert", certificate, "--tls-key", key, *(f"--limit={each}" for each in limits)]
    server, trust = start_server(*flags, web=True), ssl.create_default_context(cafile=certificate)
    trust.check_hostname = False

    guesser, other = (SiteUser(server, f"192.0.2.{n}", trust) for n in (1, 2))
    assert [guesser.try_token("wrong").status for _ in range(4)] == [403, 403, 429, 429]
    assert other.try_token("a typo").status == other.try_token("typo").status == 403
    answer = guesser.try_token(server.organiser_token)
    assert SimpleCookie(answer.headers["set-cookie"])["__Host-arena_session"]["secure"]
    assert "Running the arena" in words(guesser.follow(answer))

    def announce(path, size, headers=None):
        return guesser.send("POST", path, None, {"Content-Length": str(size)} | (headers or {}))

    for path, limit in (("/team/upload", "upload_mb"), ("/login", "request_kib")):
        refused = announce(path, 2**21)  # and none of it is sent
        assert refused.status == 413 and limit in refused.text
    assert announce("/login", 0, {"Transfer-Encoding": "chunked"}).status in (400, 411)

    with ExitStack() as stack:
        stalled = {"Content-Length": "999", "Content-Type": "multipart/form-data; boundary=b"}
        for _ in range(7):
            connection = stack.enter_context(closing(guesser.connect()))
            connection.request("POST", "/team/upload", None, guesser.headers | stalled)
            assert guesser.get("/organiser").status == 200
        wait_until(lambda: "uploads_at_once" in guesser.upload("bot.py", b"", name="bot").text)
    wait_until(lambda: guesser.upload("bot.py", b"", name="bot").status == 303)
