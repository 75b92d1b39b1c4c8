import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import grpc
import pytest

from arena.bundles.manifest import parse_manifest
from arena.v1 import play_pb2_grpc
from arena_core.base.shipped import shipped
from scopone import RULE_SETS

pytestmark = pytest.mark.toolchain

EXAMPLES = shipped("examples/bots")
TOOLS = {"javascript": "node", "java": "javac", "cpp": "g++", "go": "go", "rust": "rustc"}


def copy_of(example, tmp_path, *tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed: run .ci/toolchains")
    return Path(shutil.copytree(EXAMPLES / example, tmp_path / example))


def plays_every_rule_set_without_a_fault(bot):
    for rules in RULE_SETS:
        matches = bot.play(rules=rules, boards=2)
        assert len(matches) == 4 and not any(match["forfeit"] for match in matches)
        assert bot.faults(matches) == [], bot.output()


@pytest.mark.parametrize("language", TOOLS)
def test_an_example_plays_through_the_bridge(language, connect, tmp_path):
    bot = connect(copy_of(language, tmp_path, TOOLS[language])).online()
    plays_every_rule_set_without_a_fault(bot)
    assert bot.stop() == 0
    assert "lost" not in bot.output()


@pytest.mark.parametrize("language", TOOLS)
def test_an_example_reads_any_json_and_takes_the_settebello(language, tmp_path):
    folder = copy_of(language, tmp_path, TOOLS[language])
    manifest = parse_manifest((folder / "bot.toml").read_bytes())
    subprocess.run(manifest.build or "true", shell=True, cwd=folder, check=True)
    odd = {"text": 'è 🂡 "turn": {\\}]\n\x01', "more": [-1.5e-9, None, True, False, {}, [[]]]}
    legal = [
        {"captured": [], "card": "2C", "odd": odd},
        {"captured": ["7D"], "card": "7S"},
        {"captured": ["7B"], "card": "7S"},
    ]
    view = {"seat": 0, "dealer": 3, "score": [0, 0], "hand": ["2C", "7S"], "table": ["7D", "7B"]}
    view |= {"rules": asdict(RULE_SETS["traditional"]), "plays": [], "legal": legal}
    turn = {"odd": odd, "view": view, "move_ms": 1000, "bank_ms": 0, "id": 2**31 - 1}
    lines = [
        json.dumps({"gossip": {"turn": turn}}),
        json.dumps({"turn": turn}),
        json.dumps({"turn": turn}, ensure_ascii=False, separators=(" , ", " : ")),
    ]
    said = subprocess.check_output(
        manifest.run, shell=True, cwd=folder, input="\n".join(lines) + "\n", encoding="utf-8"
    )
    reply = {"reply": {"id": 2**31 - 1, "card": "7S", "captured": ["7D"]}}
    assert list(map(json.loads, said.splitlines())) == [{"ready": {}}, reply, reply]


@pytest.fixture(scope="module")
def grpc_bot(tmp_path_factory):
    tools = ("go", "protoc", "protoc-gen-go", "protoc-gen-go-grpc")
    folder = copy_of("grpc-go", tmp_path_factory.mktemp("grpc"), *tools)
    subprocess.run([folder / "build.sh", shipped("proto")], check=True)
    return folder / "bot"


def test_the_grpc_example_plays_from_the_proto_files(launch, server, grpc_bot):
    bot = launch(grpc_bot, "-server", server.address, "-name", "mine").online()
    plays_every_rule_set_without_a_fault(bot)


def test_the_grpc_example_reconnects_after_a_cut_and_stops_when_replaced(grpc_bot):
    endings = [grpc.StatusCode[name] for name in ("INTERNAL", "UNKNOWN", "CANCELLED", "ABORTED")]

    class Cutting(play_pb2_grpc.PlayServiceServicer):
        def Play(self, requests, context):
            context.abort(endings.pop(0), "cut")

    with ThreadPoolExecutor(1) as threads:
        proxy = grpc.server(threads)
        play_pb2_grpc.add_PlayServiceServicer_to_server(Cutting(), proxy)
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        try:
            done = subprocess.run([grpc_bot, "-server", f"127.0.0.1:{port}"], timeout=60)
        finally:
            proxy.stop(None).wait()

    assert (done.returncode, endings) == (1, [])
