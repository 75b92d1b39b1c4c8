from arena_core.verify.log import verify_log


def verified(server, cup, folder):
    """The report on a tournament's log, held to its commitment."""
    server.organiser.download_log(folder / "log.jsonl", cup)
    return verify_log(folder / "log.jsonl", server.organiser.tournament(cup).commitment)
