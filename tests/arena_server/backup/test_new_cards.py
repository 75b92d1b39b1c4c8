"""What was played after a backup was taken may have been published, so it is never dealt again."""

from arena_core.verify.log import verify_log
from arena_server.backup import restore, take
from tests.arena_server.tournaments.remotes import HOUSE
from tests.support.server import wait_until


def test_a_restored_arena_deals_no_published_cards_again(start_server, tmp_path_factory):
    folder, first = tmp_path_factory.mktemp("backups"), start_server()
    settings = {"rounds": 2, "boards": 2, "target": 1}
    done = first.begin(*HOUSE, **settings)
    paused = first.begin(*HOUSE, pause_s=3600, **settings)
    wait_until(lambda: first.organiser.tournament(paused).next_round_at)
    first.organiser.pause(paused)
    first.organiser.replay_round(paused)  # so that the backup holds unplayed jobs
    first.organiser.create_tournament("coming", **settings)
    first.organiser.enter("coming", *HOUSE)
    first.organiser.wait(done)
    take(folder / "backup", first.data, None)

    def play_on(server):
        server.organiser.resume(paused)
        server.organiser.start("coming")
        wait_until(lambda: server.organiser.tournament(paused).next_round_at)
        server.organiser.cancel(paused)
        matches = [*list(server.organiser.log(paused))[1:], *server.matches("coming")]
        return {match["seed"] for match in matches}

    published = play_on(first)
    first.stop()
    restore(folder / "backup", folder / "data", None)
    second = start_server(data=folder / "data")
    dealt = play_on(second)
    assert len(dealt) == len(published) == 6
    assert not dealt & published

    assert second.organiser.details(done).acts == ()
    for cup in (paused, "coming"):
        header = next(second.organiser.log(cup))
        [act] = [act for act in header["acts"] if act["kind"] == "restore"]
        commitments = [secret["commitment"] for secret in header["secrets"]]
        assert commitments == [header["commitment"], act["subject"][-64:]]
        second.organiser.download_log(folder / "log", cup)
        assert verify_log(folder / "log", *commitments).unchecked == []
        [caveat] = verify_log(folder / "log", commitments[0]).unchecked
        assert commitments[1] in caveat
    assert not (folder / "data" / "restored").exists()
