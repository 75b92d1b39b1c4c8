import io
import json
import uuid
from contextlib import suppress

import pytest
from docker.errors import NotFound

from arena_cli import main
from arena_server.sandbox.docker.runtime_recipes import build_order

pytestmark = pytest.mark.docker


@pytest.fixture
def name(docker_api):
    """A name for a runtime, and for an image to make it from, both removed afterwards."""
    made = f"test-{uuid.uuid4().hex[:8]}"
    yield made
    for image in (f"scopone-arena/{made}", made):
        with suppress(NotFound):
            docker_api.remove_image(image, force=True)


def offered(sandboxes):
    return {runtime.name: runtime for runtime in sandboxes.wait(sandboxes.sandbox().runtimes())}


def test_python_ml_is_built_only_when_named_and_after_python():
    assert build_order([]) == ["python", "node", "java", "cpp", "go", "rust", "executable"]
    assert build_order(["C++", "python-ml"]) == ["python", "python-ml", "cpp"]


def test_runtimes_state_their_versions_packages_and_limits(sandboxes):
    runtimes = offered(sandboxes)
    tools = {"python": "Python", "node": "Node.js", "java": "Java", "cpp": "GCC", "go": "Go"}
    for runtime, tool in {**tools, "rust": "Rust", "executable": "glibc"}.items():
        assert dict(map(str.split, runtimes[runtime].versions))[tool][0].isdigit()
    python, ml = runtimes["python"], runtimes["python-ml"]
    assert {"numpy", "numba", "scopone-arena"} <= dict(map(str.split, python.packages)).keys()
    assert "onnxruntime" in dict(map(str.split, ml.packages))
    assert (python.memory_mb, ml.memory_mb) == (512, 2048)
    assert python.architecture.startswith("linux/")


def test_numeric_libraries_work_on_one_thread(sandboxes):
    source = """
import os, numba, numpy, onnxruntime
from onnxruntime.datasets import get_example
session = onnxruntime.InferenceSession(get_example("sigmoid.onnx"))
session.run(None, {"x": numpy.zeros((3, 4, 5), numpy.float32)})
square = numpy.ones((200, 200))
print(numba.njit(lambda x: x.sum())(square @ square), len(os.listdir("/proc/self/task")))
"""
    bot = sandboxes.program("python main.py", runtime="python-ml", files={"main.py": source})
    assert sandboxes.finish(sandboxes.sandbox(), bot)[1] == "8000000.0 1\n"


@pytest.mark.install
def test_added_runtime_has_its_packages_and_memory(name, sandboxes):
    packages = ["--pip", "six", "iniconfig>=2", "--apt", "hello"]
    flags = ["--from", "python", *packages, "--memory-mb", "600", "--network", "host"]
    assert main(["runtime", "add", name, *flags]) == 0
    listed = {package.split()[0] for package in offered(sandboxes)[name].packages}
    assert {"six", "iniconfig", "hello", "numpy"} <= listed
    run = "python -c 'import six, iniconfig' && hello && tail /dev/zero"
    assert sandboxes.finish(sandboxes.sandbox(), sandboxes.program(run, runtime=name)) == (
        "it ran out of memory (600 MB)",
        "Hello, world!\n",
    )


def make_image(docker_api, name, step):
    dockerfile = io.BytesIO(f"FROM scopone-arena/executable\n{step}".encode())
    events = list(docker_api.build(fileobj=dockerfile, tag=name, rm=True, decode=True))
    assert "error" not in events[-1]


def test_any_image_can_be_a_runtime_whatever_its_entrypoint(name, sandboxes, docker_api, capsys):
    make_image(docker_api, name, 'ENTRYPOINT ["false"]')
    assert main(["runtime", "add", name.upper(), "--image", name, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["name"] == name
    assert (
        sandboxes.finish(sandboxes.sandbox(), sandboxes.program("echo hi", runtime=name))[1]
        == "hi\n"
    )


@pytest.mark.parametrize(
    ("step", "cause"),
    [("VOLUME /data", "declares a volume (/data)"), ("RUN rm /bin/tar", "needs /bin/sh, head")],
)
def test_unfit_image_is_refused(name, sandboxes, docker_api, capsys, step, cause):
    make_image(docker_api, name, step)
    assert main(["runtime", "add", name, "--image", name]) == 1
    assert cause in capsys.readouterr().err
    assert name not in offered(sandboxes)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("build cobol", "no Dockerfile for 'cobol'"),
        ("add mine", "either --image IMAGE or --from RUNTIME"),
        ("add my/own --from python", "can't name a runtime"),
        ("add js --from node", "'js' means node"),
        ("add mine --from cobol", "no runtime 'cobol'. It has: "),
        ("add mine --image $x", "is not an image's name"),
        ("add mine --from python --pip=--user", "is not a package's name"),
        ("add mine --from executable --pip six", "mine could not be built. Check the names"),
        ("add mine --from executable --pip numpy", "python3: not found"),
    ],
)
def test_bad_request_names_its_cause(docker_api, capsys, words, cause):
    assert main(["runtime", *words.split()]) == 1
    assert cause in capsys.readouterr().err


def test_list_shows_what_the_server_offers(docker_api, start_server, monkeypatch, capsys):
    for variable, value in start_server("--sandbox", "docker").env.items():
        monkeypatch.setenv(variable, value)
    assert main(["runtime", "list", "--json"]) == 0
    listed = {runtime["name"]: runtime for runtime in json.loads(capsys.readouterr().out)}
    assert listed["python-ml"]["memory_mb"] == 2048
    assert main(["runtime", "list"]) == 0
    printed = capsys.readouterr().out
    assert listed["go"]["versions"][0] in printed
    assert "512 MB of memory, 128 processes, 64 MB of scratch space" in printed
