from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from arena import Client, TooSlowError, UnavailableError
from arena.errors import FROM_ARENA
from arena.v1 import status_pb2_grpc, teams_pb2, teams_pb2_grpc


def failing_call(status, message, metadata):
    class Failing(status_pb2_grpc.StatusServiceServicer):
        def GetStatus(self, request, context):
            context.set_trailing_metadata(metadata)
            context.abort(grpc.StatusCode[status], message)

    server = grpc.server(ThreadPoolExecutor(1))
    status_pb2_grpc.add_StatusServiceServicer_to_server(Failing(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with Client(f"127.0.0.1:{port}", "", tls=False) as client:
            client.status()
    finally:
        server.stop(0).wait()


@pytest.mark.parametrize("message", ["failed to connect to the database", "the DNS lookup failed."])
def test_the_servers_message_is_kept_however_it_is_worded(message):
    with pytest.raises(UnavailableError) as raised:
        failing_call("UNAVAILABLE", message, [FROM_ARENA])
    assert str(raised.value) == message


@pytest.mark.parametrize("kind", [UnavailableError, TooSlowError])
def test_an_older_servers_error_keeps_its_type_and_its_cause(kind):
    with pytest.raises(kind, match="the server is stopping"):
        failing_call(kind.status, "the server is stopping.", [])


def test_a_real_server_marks_its_errors(server):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as raised:
        teams_pb2_grpc.TeamServiceStub(channel).CreateTeam(teams_pb2.CreateTeamRequest(name="x"))
    assert FROM_ARENA in raised.value.trailing_metadata()
