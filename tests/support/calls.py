"""Any call of the proto, by name, with any bytes."""

import pkgutil
from importlib import import_module

import grpc
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2

import arena.v1

METHODS = {
    method.name: method
    for stub in pkgutil.iter_modules(arena.v1.__path__)
    if stub.name.endswith("_pb2")
    for service in import_module(f"arena.v1.{stub.name}").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
STANDARD_METHODS = {
    method.name: method
    for stub in (health_pb2, reflection_pb2)
    for service in stub.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if method.name != "List"  # of health checks, which the server doesn't offer
}


def call(server, name, token, request=b"", most=None):
    """The status and the raw responses of any call."""
    method = (METHODS | STANDARD_METHODS)[name]
    metadata = [("authorization", f"Bearer {token}")] if token else []
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        stream = channel.stream_stream(f"/{method.containing_service.full_name}/{name}")
        responses, received = stream(iter([request]), metadata=metadata, timeout=20), []
        try:
            for response in responses:
                received.append(response)
                if len(received) == most:
                    break
        except grpc.RpcError as error:
            return error.code(), received
        return grpc.StatusCode.OK, received
