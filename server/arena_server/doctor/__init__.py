"""Checks a machine. It takes no lock and changes nothing, so a server can run meanwhile."""

from pathlib import Path

from arena_server.base.config import SandboxKind
from arena_server.doctor.diagnosis import Diagnosis, Severity
from arena_server.doctor.storage import check_database, check_disk

__all__ = ["Diagnosis", "Severity", "examine"]


def examine(
    data: Path, database: str | None, sandbox: SandboxKind, oci_runtime: str | None
) -> list[Diagnosis]:
    if sandbox in (SandboxKind.AUTO, SandboxKind.DOCKER):
        from arena_server.doctor.containers import check_docker

        docker = check_docker(oci_runtime)
    else:
        docker = [Diagnosis("docker", Severity.OK, f"Not needed with --sandbox {sandbox}.")]
    return [*docker, *check_disk(data), *check_database(data, database)]
