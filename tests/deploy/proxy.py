"""The real Caddyfile under options that keep Caddy to its own CA, and ways to visit it."""

import os
import shutil
import ssl
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPSConnection

import pytest

from tests.support.paths import ROOT
from tests.support.server import wait_until

DEPLOY = ROOT / "deploy"
ROOT_CERTIFICATE = "caddy/pki/authorities/local/root.crt"


def caddy_program():
    found = shutil.which("caddy", path=ROOT / ".venv/caddy/bin")
    return found or pytest.skip("the pinned Caddy is missing. Run: .ci/deploy")


def local_caddyfile(folder, *options):
    """Asks no public CA, changes no trust store, and opens no port but the site's."""
    fixed = ["admin off", "local_certs", "skip_install_trust", "auto_https disable_redirects"]
    path = folder / "Caddyfile"
    # There can be only one block of global options, and the real file opens with it.
    rest = (DEPLOY / "Caddyfile").read_text().removeprefix("{\n")
    path.write_text("\n".join(["{", *fixed, *options, rest]))
    return path


class Door:
    """An HTTPS port on loopback. `link` is what the SDK needs to go through it."""

    def __init__(self, port, ca):
        self.port, self.ca = port, ca
        self.address = f"localhost:{port}"
        self.link = {"server": self.address, "ca": ca}

    @contextmanager
    def opened(self, path):
        trust = ssl.create_default_context(cafile=self.ca)
        with closing(HTTPSConnection("localhost", self.port, timeout=30, context=trust)) as https:
            https.request("GET", path)
            with https.getresponse() as response:
                yield response

    def get(self, path):
        with self.opened(path) as response:
            return response.status, response.read().decode()

    def answers(self):
        try:
            return self.get("/")[0] == 200
        except OSError:
            return False


@contextmanager
def caddy_before(server, port, folder):
    door = Door(port, folder / ROOT_CERTIFICATE)
    config = local_caddyfile(folder, "default_bind 127.0.0.1")
    settings = {
        "ARENA_DOMAIN": door.address,
        "GRPC_UPSTREAM": server.address,
        "WEB_UPSTREAM": f"127.0.0.1:{server.web_port}",
        "XDG_DATA_HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder),
    }
    command, log_path = [caddy_program(), "run", "--config", config], folder / "caddy.log"
    with log_path.open("wb") as log:
        process = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)
    try:
        wait_until(lambda: process.poll() is not None or door.answers(), what="Caddy")
        assert process.poll() is None, log_path.read_text()
        yield door
    finally:
        process.kill()
        process.wait()
