"""`arena doctor`."""

import typer

from arena_cli.terminal.output import JsonFlag, print_json, say
from arena_server.base.config import SandboxKind
from arena_server.commands import settings as shared

_STYLES = {"ok": None, "warning": "yellow", "broken": "red"}


def doctor(
    data: shared.Data = None,
    database: shared.Database = None,
    sandbox: shared.Sandbox = SandboxKind.AUTO,
    oci_runtime: shared.OciRuntime = None,
    settings: shared.ServerSettingsFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Check Docker, its limits, the images, the disk and the database. Fails if any is broken."""
    from arena_server.doctor import Severity, examine

    findings = examine(shared.data_folder(data), database, sandbox, oci_runtime)
    if as_json:
        print_json(findings)
    else:
        for finding in findings:
            say(f"{finding.status:8} {finding.check:9} {finding.detail}", _STYLES[finding.status])
            if finding.fix:
                say(f"{'':18} {finding.fix}")
    if any(finding.status is Severity.BROKEN for finding in findings):
        raise typer.Exit(1)
