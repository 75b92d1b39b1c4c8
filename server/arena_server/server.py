"""The server process: its data folder, its ports, and its way of stopping."""

import json
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

from arena.errors import UnavailableError
from arena.files import replacing
from arena_server.api.listener import GrpcListener
from arena_server.base.config import Config
from arena_server.base.data_folder import sole_use_of
from arena_server.base.signals import stop_signal
from arena_server.base.tuning import run_tuned
from arena_server.services import open_services
from arena_server.web.messages import GrpcAddresses
from arena_server.web.process import SiteProcess, site_port
from arena_server.web.reporter import Reporter


def run(config: Config, on_listening: Callable[[str, str | None], None]) -> None:
    """Serves until SIGINT or SIGTERM. `on_listening` gets the gRPC address and the site's URL."""
    with sole_use_of(config.data), _clearing_address_file(config.data):
        run_tuned(_serve(config, on_listening), config.sandbox)


async def _serve(config: Config, on_listening: Callable[[str, str | None], None]) -> None:
    stopping = stop_signal()
    listener = GrpcListener(config)
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(config))
        parts, site = dict(services.background), None
        if config.web_port is not None:
            port, site = stack.enter_context(site_port(config, config.web_port))
            report = Reporter(services).report
            addresses = GrpcAddresses(listener.address, listener.address_for_site())
            parts["the site"] = SiteProcess(config, port, addresses, report).run
        await stack.enter_async_context(listener.serving(services))
        # Jobs stop before the streams close, so that no bot is seen to leave.
        async with services.supervisor.running(parts):
            _write_address_file(config, listener.local_address, site)
            on_listening(listener.address, site)
            await stopping.wait()
        services.remote_bots.drop(UnavailableError("the server is stopping."))


@contextmanager
def _clearing_address_file(data: Path) -> Iterator[None]:
    """Leaves no address of a server that has gone, a killed one included."""
    (data / "server.json").unlink(missing_ok=True)
    try:
        yield
    finally:
        (data / "server.json").unlink(missing_ok=True)


def _write_address_file(config: Config, address: str, site: str | None) -> None:
    """Tells clients on this machine where the server is."""
    certificate = config.tls_cert and str(config.tls_cert.absolute())
    found_at = {"address": address, "tls": bool(certificate), "ca": certificate, "web": site}
    with replacing(config.data / "server.json") as file:
        file.write(json.dumps(found_at).encode())
