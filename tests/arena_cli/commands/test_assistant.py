from tests.support.server import unique


def test_assistant_is_added_logs_in_and_is_revoked(cli):
    name = unique("Anna")
    token = cli.json("assistant", "add", name)["token"]
    assert f"as the assistant {name}." in cli("login", "--token", token)
    assert "yours is an assistant's" in cli.error("team", "add", "x", "--token", token)

    def status():
        return next(line for line in cli("assistant", "list").splitlines() if name in line.split())

    assert "active" in status()
    cli("assistant", "revoke", name)
    assert "revoked" in status()
    assert "doesn't know that token" in cli.error("status", "--token", token)


def test_challenge_can_be_private(cli):
    bots = ("house/greedy", "house/random")
    assert "private, unrated practice" in cli(
        "tournament", "show", cli.json("challenge", *bots, "--private", "--no-wait")["name"]
    )
