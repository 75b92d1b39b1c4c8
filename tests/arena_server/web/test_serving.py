import socket
import ssl
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPSConnection

import psutil
import pytest

from tests.arena_server.web.visiting import Document, Visitor, events
from tests.support.server import ARENA, wait_until


def test_streams_are_limited_and_do_not_keep_the_server_from_stopping(start_server):
    server = start_server("--limit", "web_streams=1", "--limit", "web_patience_s=1", web=True)
    visitor, path = Visitor(server), "/tournaments/cup/events"
    wait_until(lambda: server.web in server.log())
    server.organiser.create_tournament("cup")

    with visitor.opened(path) as stream:
        feed = events(stream)
        assert next(feed)[1]["status"] == "0 entrants so far"
        refused = visitor.get(path)
        assert refused.status == 503 and "web_streams" in refused.text
        with socket.create_connection(("127.0.0.1", server.web_port), timeout=30) as silent:
            assert silent.recv(1) == b""
        server.organiser.enter("cup", "house/greedy")
        assert "greedy" in next(feed)[1]["html"]

    wait_until(lambda: visitor.get(path, "HEAD").status == 200)
    with visitor.opened(path) as stream:
        next(events(stream))
        assert server.stop() == 0
    assert "ERROR" not in server.log()


def test_empty_site_says_what_to_do_first_over_tls(start_server, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=arena"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    told = ("--install-source", "my arena.whl", "--public-address", "[::1]:443")
    server = start_server("--tls-cert", certificate, "--tls-key", key, *told, web=True)
    assert server.web.startswith("https://")

    trust = ssl.create_default_context(cafile=certificate)
    with closing(HTTPSConnection("127.0.0.1", server.web_port, context=trust)) as connection:
        connection.request("GET", "/")
        text = Document(connection.getresponse().read().decode()).text
    assert "arena tournament create cup" in text
    assert "pip install 'my arena.whl'" in text
    assert "arena login --server '[::1]:443' --tls" in text
    assert "gRPC client of [::1]:443." in text


def test_busy_web_port_is_one_line(tmp_path):
    command = [*ARENA, "serve", f"--data={tmp_path}", "--port=0", "--sandbox=none"]
    with socket.create_server(("127.0.0.1", 0)) as busy:
        flag = f"--web-port={busy.getsockname()[1]}"
        run = subprocess.run([*command, flag], capture_output=True, text=True)
    [line] = run.stderr.splitlines()
    assert run.returncode == 1 and "is in use. Choose another --web-port" in line


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
def test_frozen_site_does_not_keep_its_port_from_the_next_server(start_server):
    server = start_server(web=True, cold=True)
    assert Visitor(server).get("/").status == 200
    site = server.site_process()
    site.suspend()
    try:
        server.kill()
        server.start()
    finally:
        with suppress(psutil.NoSuchProcess):
            site.kill()
    assert Visitor(server).get("/").status == 200
