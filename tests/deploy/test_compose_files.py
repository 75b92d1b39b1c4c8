"""What the Compose files say, as Compose reads them."""

import json

import pytest

from tests.deploy.project import Project

pytestmark = pytest.mark.docker

EVERYTHING = ["compose.yaml", "compose.https.yaml", "compose.cluster.yaml"]
REQUIRED = {"DOCKER_GID": 999, "ARENA_DOMAIN": "arena.example.org", "POSTGRES_PASSWORD": "7D"}


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("files"), EVERYTHING, REQUIRED).services()


@pytest.mark.parametrize("missing", REQUIRED)
def test_a_required_setting_has_no_default(missing, tmp_path):
    given = {name: value for name, value in REQUIRED.items() if name != missing}

    refusal = Project(tmp_path, EVERYTHING, given).attempt("config")

    assert refusal.returncode != 0
    assert missing in refusal.stderr
    assert "set it in .env" in refusal.stderr


def test_only_caddy_is_published_beyond_loopback(services):
    ports = [(name, port) for name, each in services.items() for port in each.get("ports", [])]

    assert {name for name, port in ports if port.get("host_ip") != "127.0.0.1"} == {"caddy"}


def test_only_the_server_reaches_the_database_and_caddy_reaches_only_the_server(services):
    def neighbours(name):
        own = set(services[name]["networks"])
        return {other for other, each in services.items() if own & set(each["networks"])} - {name}

    assert neighbours("postgres") == neighbours("caddy") == {"server"}


def test_temporal_does_not_call_home(services):
    assert services["temporal"]["environment"]["TEMPORAL_VERSION_CHECK_DISABLED"] == "1"


def test_the_database_is_in_its_volume_whatever_the_images_default(services):
    [volume] = services["postgres"]["volumes"]

    assert services["postgres"]["environment"]["PGDATA"] == volume["target"]


def test_ipv6_can_reach_caddy_directly(tmp_path):
    compose = Project(tmp_path, EVERYTHING, REQUIRED | {"IPV6": "true"})

    assert json.loads(compose("config", "--format", "json"))["networks"]["default"]["enable_ipv6"]
