import asyncio
import hashlib
import json
import random

import pytest

from arena.bundles.packing import pack
from arena_cli.local.templates import template_for, write_bot
from arena_core.base.shipped import shipped
from arena_core.processes.interface import BuildError, Program
from arena_core.processes.json_lines import JsonEncoder
from arena_core.referee.seat import HostError
from scopone import Clock, Deal, Rules, card, cards

pytestmark = pytest.mark.docker


def failure(sandboxes, build, **limits):
    bot = sandboxes.program("true", build=build)
    with pytest.raises(BuildError) as raised:
        sandboxes.wait(sandboxes.sandbox(**limits).build(bot, 0))
    assert not sandboxes.containers()
    assert not sandboxes.images(bot)
    return str(raised.value)


@pytest.mark.parametrize("example", ["simple", "javascript", "java", "cpp", "go", "rust"])
def test_example_builds_and_says_that_it_is_ready(sandboxes, tmp_path, example):
    bundle = tmp_path / "bot.tar.gz"
    packed = pack(shipped(f"examples/bots/{example}"), bundle)
    _, output = sandboxes.start(
        sandboxes.sandbox(), Program(packed.sha256, bundle, packed.manifest)
    )
    assert "ready" in json.loads(sandboxes.wait(output.line()))


@pytest.mark.parametrize("language", ["python", "javascript", "java", "cpp", "go", "rust"])
def test_search_template_builds_and_plays(sandboxes, tmp_path, language):
    write_bot(tmp_path / "bot", template_for(language), search=True)
    packed = pack(tmp_path / "bot", bundle := tmp_path / "bot.tar.gz")
    process, output = sandboxes.start(
        sandboxes.sandbox(), Program(packed.sha256, bundle, packed.manifest)
    )
    assert "ready" in json.loads(sandboxes.wait(output.line()))
    deal = Deal.shuffled(0, 0, Rules.named("traditional"))

    async def ask():
        process.write(JsonEncoder("match", 0).turn(7, Clock(50, 0), deal.view(0)))
        return json.loads(await output.line())["reply"]

    reply = sandboxes.wait(ask())
    assert (card(reply["card"]), cards(reply["captured"])) in deal.legal


def test_build_runs_once_until_its_image_is_lost(sandboxes, docker_api):
    bot = sandboxes.program("cat stamp", build="cat /proc/sys/kernel/random/uuid > stamp")
    box = sandboxes.sandbox()

    async def ask_twice():
        await asyncio.gather(box.build(bot, 0), box.build(bot, 0))

    sandboxes.wait(ask_twice())
    (image,) = sandboxes.images(bot)
    first = sandboxes.finish(box, bot)
    assert sandboxes.finish(sandboxes.sandbox(), bot) == first
    docker_api.remove_image(image)
    status, stamp = sandboxes.finish(box, bot)
    assert status == "it exited with status 0"
    assert stamp != first[1]


def test_size_of_a_build_counts_its_folders_as_well_as_its_files(sandboxes):
    bot = sandboxes.program("true", build="head -c 1000000 /dev/zero > big && mkdir $(seq 250)")
    box = sandboxes.sandbox()
    assert sandboxes.wait(box.built_size(bot)) == 0
    sandboxes.wait(box.build(bot, 0))
    assert sandboxes.wait(box.built_size(bot)) == pytest.approx(1_000_000 + 250 * 4096, rel=0.02)


def test_build_has_no_network_and_keeps_links_and_run_bits(sandboxes):
    build = (
        "mkdir -m 700 out && ls /sys/class/net > out/net && echo 'cat out/net' > out/show"
        " && chmod 700 out/show && ln out/show out/hard && ln -s out/hard soft"
    )
    bot = sandboxes.program("./soft && out/show", build=build)
    assert sandboxes.finish(sandboxes.sandbox(), bot) == ("it exited with status 0", "lo\nlo\n")


def test_bundle_larger_than_any_pipe_reaches_its_build_whole(sandboxes):
    text = random.Random(1).randbytes(3_000_000).hex()
    bot = sandboxes.program("cat sum", build="sha256sum < big > sum", files={"big": text})
    printed = sandboxes.finish(sandboxes.sandbox(), bot)[1]
    assert printed.split()[0] == hashlib.sha256(text.encode()).hexdigest()


def test_go_build_compiles_only_the_bot(sandboxes):
    source = 'package main\nimport "encoding/json"\nfunc main() { json.Valid(nil) }\n'
    build = "go build -v -o bot main.go 2> compiled"
    bot = sandboxes.program("cat compiled", runtime="go", build=build, files={"main.go": source})
    assert sandboxes.finish(sandboxes.sandbox(), bot)[1].split() == ["command-line-arguments"]


def test_failed_build_gives_the_compilers_words(sandboxes):
    files = {"bot.c": "int main() { return oops; }"}
    bot = sandboxes.program("./a.out", runtime="cpp", build="gcc bot.c", files=files)
    with pytest.raises(BuildError, match=r"(?s)status 1\.\n.*bot\.c:1:21: error: .oops."):
        sandboxes.wait(sandboxes.sandbox().build(bot, 0))


@pytest.mark.parametrize(
    ("build", "limits", "cause"),
    [
        ("echo begun; sleep 600", {"build_s": 1}, "it took more than 1 s"),
        ("tail /dev/zero", {"build_memory_mb": 64}, "it ran out of memory (64 MB)"),
        ("cat /dev/zero > all", {"unpacked_mb": 4}, "it filled its scratch space (4 MB)"),
        ("truncate -s 1T hollow", {"unpacked_mb": 4}, "the build leaves more than 4 MB"),
        ("touch $(seq 50)", {"files": 10}, "the build leaves more than 40 files"),
        ("touch .wh.bin", {}, "an image can't hold the path './.wh.bin'"),
        ("echo junk > /proc/1/fd/1", {}, "can't be read"),
        ("yes", {}, "it printed more than 16 MB"),
    ],
)
def test_build_past_a_limit_is_refused_by_name(sandboxes, build, limits, cause):
    message = failure(sandboxes, build, **limits)
    assert cause in message
    assert len(message) < 20_000


def test_unknown_runtime_is_named_with_those_that_exist(sandboxes):
    box, bot = sandboxes.sandbox(), sandboxes.program("true", runtime="cobol")
    with pytest.raises(BuildError, match=r"no runtime 'cobol'\. It has: .*cpp, .*python"):
        sandboxes.wait(box.build(bot, 0))
    with pytest.raises(HostError, match="has its runtime changed"):  # which is no bot's fault
        sandboxes.finish(box, bot)


def test_close_ends_a_build(sandboxes):
    box, bot = sandboxes.sandbox(), sandboxes.program("true", build="sleep 600")

    async def close_during_it():
        building = asyncio.create_task(box.build(bot, 0))
        while not sandboxes.containers():
            await asyncio.sleep(0.05)
        await box.close()
        await building

    with pytest.raises(HostError, match="closed during a build"):
        sandboxes.wait(close_during_it())
    assert not sandboxes.containers()


def test_no_container_of_a_build_has_a_network(sandboxes, docker_api, monkeypatch):
    """With IP forwarding off, Docker 25 warns of any network, and a warning fails the build."""
    networks, create = [], type(docker_api).create_container_from_config

    def noting(api, config, name):
        networks.append(config["HostConfig"].get("NetworkMode"))
        return create(api, config, name)

    monkeypatch.setattr(type(docker_api), "create_container_from_config", noting)
    sandboxes.wait(sandboxes.sandbox().build(sandboxes.program("true", build="true"), 0))
    assert networks == ["none", "none"], "one runs the build, and one is committed to the image"
