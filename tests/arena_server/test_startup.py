import socket
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import arena
from tests.support.server import ARENA


def refusal(*flags):
    """The one line with which `arena serve` gives up."""
    run = subprocess.run([*ARENA, "serve", *map(str, flags)], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (1, "")
    [line] = run.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def test_server_says_where_it_is_and_what_to_do_next(server):
    assert server.address in server.log()
    assert "arena team add" in server.log()


def test_health_and_reflection_are_standard(server):
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert "arena.v1.PlayService" in reflected.get_services()
        assert reflected.FindFileContainingSymbol("arena.v1.Turn").name == "arena/v1/play.proto"


def test_port_of_another_arena_is_not_shared(server, tmp_path):
    assert f"port {server.port} on 127.0.0.1 is in use" in refusal(
        "--data", tmp_path, "--port", server.port
    )


def test_port_of_another_program_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in refusal("--data", tmp_path, "--port", taken.getsockname()[1])


def test_second_server_on_a_data_folder_is_refused_and_disturbs_nothing(server):
    assert "another server is using" in refusal("--data", server.data, "--port", 0)
    assert (server.data / "server.json").exists()
    assert server.organiser.caller().role == "organiser"


def test_listening_beyond_loopback_without_tls_takes_an_explicit_flag(tmp_path):
    assert "--insecure" in refusal("--data", tmp_path, "--port", 0, "--host", "0.0.0.0")


def test_misspelt_limit_is_named_with_the_right_one(tmp_path):
    assert 'Did you mean "away_s"?' in refusal("--data", tmp_path, "--limit", "away=3")


def test_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    (tmp_path / "arena.sqlite").write_text("my notes " * 100)
    assert "not a database" in refusal("--data", tmp_path, "--port", 0)
    assert (tmp_path / "arena.sqlite").read_text() == "my notes " * 100


def test_tls_serves_clients_that_trust_the_certificate_and_no_others(start_server, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=arena"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    server = start_server("--tls-cert", certificate, "--tls-key", key)
    assert server.organiser.caller().role == "organiser"
    for options, hint in (({"tls": False}, "--tls"), ({"tls": True}, "--ca")):
        client = arena.Client(server.address, "", **options)
        with client, pytest.raises(arena.UnavailableError, match=hint):
            client.teams()
