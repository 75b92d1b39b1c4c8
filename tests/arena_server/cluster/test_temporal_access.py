"""A Temporal that asks for credentials, or is too old for priorities."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest

from arena.errors import ArenaError, UnavailableError
from arena_server.cluster.temporal import TemporalAddress
from arena_server.commands.health import check_temporal
from tests.support.cluster import Worker

pytestmark = [pytest.mark.temporal, pytest.mark.timeout(200)]
api = pytest.importorskip("temporalio.api.workflowservice.v1")

API_KEY = "settebello-7D"


class Gateway(grpc.GenericRpcHandler):
    """Passes calls with the API key on to a real Temporal, which it says is version 1.30."""

    def __init__(self, channel):
        self._channel = channel

    def service(self, details):
        def forward(request, context):
            if ("authorization", f"Bearer {API_KEY}") not in details.invocation_metadata:
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "wrong API key")
            call = self._channel.unary_unary(details.method).future(
                request, timeout=min(context.time_remaining(), 70)
            )
            context.add_callback(call.cancel)
            if call.code() is not grpc.StatusCode.OK:
                context.abort(call.code(), call.details())
            if not details.method.endswith("/GetSystemInfo"):
                return call.result()
            info = api.GetSystemInfoResponse.FromString(call.result())
            info.server_version = "1.30.2"
            return info.SerializeToString()

        return grpc.unary_unary_rpc_method_handler(forward)


@pytest.fixture
def guarded(temporal, tmp_path):
    """The address, with every credential, of a Temporal that asks for a certificate and a key."""
    for name in ("gateway", "client"):
        request = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
            " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
            f" -keyout {name}.key -out {name}.pem"
        )
        subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "api.key").write_text(f"\ufeff{API_KEY}\r\n")
    key, chain, client = (
        (tmp_path / name).read_bytes() for name in ("gateway.key", "gateway.pem", "client.pem")
    )
    credentials = grpc.ssl_server_credentials([(key, chain)], client, require_client_auth=True)
    with grpc.insecure_channel(temporal.address, [("grpc.enable_http_proxy", 0)]) as channel:
        gateway = grpc.server(ThreadPoolExecutor(32), [Gateway(channel)])
        port = gateway.add_secure_port("127.0.0.1:0", credentials)
        gateway.start()
        yield (
            f"tls://127.0.0.1:{port}/default?ca={tmp_path}/gateway.pem&cert={tmp_path}/client.pem"
            f"&key={tmp_path}/client.key&api_key_file={tmp_path}/api.key"
        )
        gateway.stop(0).wait()


def test_server_and_worker_present_their_credentials_and_warn_of_an_old_temporal(
    start_server, guarded, tmp_path
):
    server = start_server("--temporal", guarded)
    cache = tmp_path / "cache"
    worker = Worker(server, SimpleNamespace(address=guarded), cache, "--sandbox", "process")
    try:
        assert len(server.matches(server.begin("house/greedy", "house/random"))) == 2
    finally:
        worker.close()
    assert "version 1.30.2, which ignores priorities" in server.log()
    assert API_KEY not in server.log() + worker.log()


def test_health_check_needs_both_credentials(guarded, tmp_path):
    check_temporal(guarded)
    no_certificate = "&".join(guarded.split("&")[::3])
    with pytest.raises(UnavailableError, match="a certificate was refused"):
        check_temporal(no_certificate)
    (tmp_path / "api.key").write_text("another")
    with pytest.raises(UnavailableError, match="credentials were refused"):
        check_temporal(guarded)


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        ("127.0.0.1:7233?api_key_file={file}", "tls://"),
        ("tls://127.0.0.1:7233?cert={file}", "cert and key"),
        (f"tls://127.0.0.1:7233?api_key={API_KEY}", "api_key_file"),
        ("tls://127.0.0.1:7233?ca={file}", "PEM"),
        ("tls://127.0.0.1:7233?api_key_file={file}", "one word"),
    ],
)
def test_mistaken_credentials_are_refused_at_once(tmp_path, address, problem):
    (file := tmp_path / "file").write_text(f"key:\n{API_KEY}")
    with pytest.raises(ArenaError, match=problem) as refusal:
        TemporalAddress.parse(address.format(file=file))
    assert API_KEY not in str(refusal.value)
