"""Who may make which call and visit which route, and what a call may reveal."""

import re

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

import arena
from tests.arena_server.web.signing_in import SiteUser
from tests.arena_server.web.visiting import Visitor
from tests.support.access import ALLOWED, ANYONE, MANUAL, SITE_ROUTES
from tests.support.calls import METHODS, STANDARD_METHODS, call
from tests.support.raw import RawBot
from tests.support.server import unique, wait_until

CALLS = [*METHODS, *STANDARD_METHODS]
REFUSALS = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)


@pytest.fixture(scope="module")
def tokens(server):
    return {
        "nobody": "",
        "team": server.add_team().token,
        "worker": (server.data / "worker.token").read_text().strip(),
        "organiser": server.organiser_token,
        "assistant": server.organiser.add_assistant(unique("assistant")).token,
    }


def test_the_manual_lists_every_call_and_route():
    offered = {*CALLS, *SITE_ROUTES}
    assert not (missing := sorted(offered - ALLOWED.keys())), (
        f"Nothing says who may use {', '.join(missing)}. Add a row to the table in {MANUAL}, or "
        "add each to the row that fits: `CallName`, `/a/path` or `POST /a/path`."
    )
    assert not (gone := sorted(ALLOWED.keys() - offered)), (
        f"The server has no {', '.join(gone)}. Take each out of the table in {MANUAL}."
    )


@pytest.fixture(scope="module")
def site_users(server, tokens):
    users = {role: SiteUser(server) for role in tokens}
    for role, user in users.items():
        user.follow(user.try_token(tokens[role]))
    return users


@pytest.mark.parametrize("route", [r for r in SITE_ROUTES if "nobody" in ALLOWED.get(r, ())])
def test_each_public_route_needs_no_sign_in(server, route):
    assert Visitor(server).get(re.sub("{.*?}", "1", route)).status in (200, 404)


@pytest.mark.parametrize(
    "route", [r for r in SITE_ROUTES if "nobody" not in ALLOWED.get(r, ANYONE)]
)
def test_each_other_route_admits_only_those_who_may_use_it(server, tokens, site_users, route):
    own = route.replace("{team}", server.client(tokens["team"]).caller().team)
    method, _, path = re.sub("{.*?}", "1", own).rpartition(" ")

    def admits(role):
        user = site_users[role]
        if path in ("/login", "/logout"):
            user = SiteUser(server)
            user.follow(user.try_token(tokens[role]))
            held = user.cookies.get("arena_session")
            return bool(held) and user.post("/logout").status == 303
        if path == "/team/upload":
            answer = user.upload("bot.py", b"", name="bot")
        else:
            answer = user.post(path, boards="1") if method else user.send("HEAD", path)
        assert answer.status in (200, 303, 403, 404)
        return answer.status != 403 and "/login" not in answer.headers.get("location", "")

    assert set(filter(admits, tokens)) == ALLOWED[route]


@pytest.mark.parametrize("name", [name for name in CALLS if name in ALLOWED])
def test_each_call_admits_only_those_who_may_make_it(server, tokens, name):
    codes = {role: call(server, name, token, most=1)[0] for role, token in tokens.items()}
    assert {role for role, code in codes.items() if code not in REFUSALS} == ALLOWED[name]
    assert not {grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN} & set(codes.values())
    assert call(server, name, "arena_wrong")[0] == grpc.StatusCode.UNAUTHENTICATED
    assert call(server, name, tokens[min(ALLOWED[name])], b"\xff")[0].name == "INVALID_ARGUMENT"


def test_team_acts_only_for_its_own_bots(server, tokens):
    bot, name = RawBot(server), unique("cup")
    owner, other = server.client(bot.team.token), server.client(tokens["team"])
    server.organiser.create_tournament(name)
    with pytest.raises(arena.NotAllowedError):
        other.enter(name, bot.name)
    with pytest.raises(arena.NotAllowedError):
        other.enter(name, "house/random")
    assert owner.enter(name, "bot").entrants == 1
    with pytest.raises(arena.NotAllowedError):
        other.withdraw(name, bot.name)
    with pytest.raises(arena.NotAllowedError):
        other.challenge(bot.name, "house/random")
    impostor = RawBot(server, server.add_team(), bot.name)
    assert impostor.status[0] == grpc.StatusCode.PERMISSION_DENIED
    assert not bot.ended.is_set()


def test_tokens_are_stored_only_as_hashes(server):
    team = server.add_team()
    stored = b"".join(path.read_bytes() for path in server.data.glob("arena.sqlite*"))
    assert team.name.encode() in stored
    for token in (team.token, server.organiser_token):
        assert token.encode() not in stored
        assert token not in server.log()
    assert (server.data / "organiser.token").stat().st_mode & 0o077 == 0


def test_no_call_reveals_a_hand_or_seed_of_a_running_pairing(server, tokens):
    def all_but_one_board(bot, turn):
        if turn.match_id.split("-")[3] != "0":
            bot.answer(turn)
        else:
            held.append(turn)

    held = []
    bot = RawBot(server, capacity=3, script=all_but_one_board)
    name = server.begin(bot.name, "house/random", boards=3, target=1, move_ms=60_000)
    wait_until(lambda: server.organiser.tournament(name).matches_played == 4)

    stored_id = next(result.match_id for result in bot.all("match_result"))
    subjects = {"tournament": name, "bot": bot.name, "match_id": stored_id}
    said = b""
    for method in (each for each in METHODS.values() if ALLOWED.get(each.name) == ANYONE):
        kind = GetMessageClass(method.input_type)
        fitting = [{k: v} for k, v in subjects.items() if k in kind.DESCRIPTOR.fields_by_name]
        for fields in fitting or [{}]:
            for token in (*tokens.values(), bot.team.token):
                most = 1 if method.name.startswith("Watch") else None
                request = kind(**fields).SerializeToString()
                said += b"".join(call(server, method.name, token, request, most)[1])

    bot.play_on()
    bot.answer(held[0])
    matches = server.matches(name)
    secrets = [match["seed"] for match in matches] + [server.organiser.tournament(name).secret]
    told = b"".join(frame.SerializeToString() for frame in bot.frames)
    assert name.encode() in said
    assert b'"hands"' not in said
    for secret in secrets:
        for form in (secret.encode(), bytes.fromhex(secret)):
            assert form not in said + told
