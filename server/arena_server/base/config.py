"""What the organiser may set for a server."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from arena_core.base.limits import Limits
from arena_server.base.logging import LogFormat, LogLevel


class SandboxKind(StrEnum):
    AUTO = "auto"
    DOCKER = "docker"
    PROCESS = "process"
    NONE = "none"


@dataclass(frozen=True, kw_only=True)
class Config:
    data: Path
    database: str | None = field(default=None, repr=False)
    """A URL, which may hold a password. None for SQLite in the data folder."""
    temporal: str | None = None
    host: str = "127.0.0.1"
    port: int = 50051
    web_port: int | None = 8080
    """None for no site."""
    public_address: str | None = None
    """The gRPC `host:port` that the site tells teams to dial."""
    install_source: str | None = None
    """What the site tells teams to give to `pip install`."""
    private_practice: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    insecure: bool = False
    sandbox: SandboxKind = SandboxKind.AUTO
    oci_runtime: str | None = None
    tables: int | None = None
    log_format: LogFormat = LogFormat.TEXT
    log_level: LogLevel = LogLevel.INFO
    limits: Limits = field(default_factory=Limits)
