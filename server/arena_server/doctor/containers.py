"""Checks Docker, the limits that it really applies, and the runtimes' images."""

import io
import secrets
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docker.errors import NotFound

from arena.bundles.manifest import MANIFEST_NAME, Manifest, write_manifest
from arena.bundles.packing import pack
from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError, Program
from arena_core.referee.seat import HostError
from arena_server.doctor.diagnosis import Diagnosis, Severity, broken_by
from arena_server.doctor.storage import check_free_space
from arena_server.sandbox.docker.builds import ImageBuild, image_name, remove_image
from arena_server.sandbox.docker.cgroups import UNMEASURABLE, meter_of
from arena_server.sandbox.docker.confinement import BOT_FOLDER, Confinement, missing_support
from arena_server.sandbox.docker.daemon import DockerDaemon, failures_as
from arena_server.sandbox.docker.runtime_recipes import STANDARD, sdk_files
from arena_server.sandbox.docker.runtimes import RuntimeImage, all_runtimes

_PROBE_S = 30
_SEE_DOCKER = "See Docker's log, and `docker info`."
# Prints what the kernel says of the container, under either version of cgroups.
_PROBE = """
cd /sys/fs/cgroup
show() { for file in $2 $3; do [ -r $file ] && read -r value < $file && echo "$1=$value"; done; }
show memory memory.max memory/memory.limit_in_bytes
show processes pids.max pids/pids.max
while read -r key value; do
  [ $key = Cpus_allowed_list: ] && echo "CPU=$value"
  [ $key = CapEff: ] && echo "capabilities=$value"
done < /proc/self/status
while read -r _ place _ options _; do
  [ $place = / ] && echo "files=${options%%,*}"
done < /proc/mounts
[ -e /sys/class/net/eth0 ] && echo network=some || echo network=none
"""


def check_docker(oci_runtime: str | None) -> list[Diagnosis]:
    # A label of its own, or a running server would sweep these containers away as leftovers.
    daemon, findings = DockerDaemon(f"doctor-{secrets.token_hex(8)}"), list[Diagnosis]()
    try:
        with failures_as(HostError):
            for finding in _checks(daemon, oci_runtime):
                findings.append(finding)
    except HostError as error:
        findings.append(broken_by("docker", error, "To host no bots, give --sandbox none."))
    finally:
        daemon.disconnect()
    return findings


def _checks(daemon: DockerDaemon, oci_runtime: str | None) -> Iterator[Diagnosis]:
    info = daemon.api.info()
    size = f"{info['NCPU']} CPUs and {info['MemTotal'] >> 20:,} MB"
    yield Diagnosis("docker", Severity.OK, f"Docker {info['ServerVersion']} answers, with {size}.")
    with suppress(OSError):  # the folder is out of sight from a container, or from outside a VM
        root = Path(info["DockerRootDir"])
        yield check_free_space("docker", root, shutil.disk_usage(root).free)

    runtimes = all_runtimes(daemon.api)
    if problem := missing_support(info, oci_runtime):
        yield broken_by("limits", problem)
    elif runtimes:
        confinement = Confinement(
            cpus=frozenset([info["NCPU"] - 1]),
            memory_mb=Limits.memory_mb,
            processes=Limits.processes,
            scratch_mb=Limits.scratch_mb,
            oci_runtime=oci_runtime,
        )
        yield (limits := _check_limits(daemon, runtimes[0].image, confinement))
        if limits.status is not Severity.BROKEN:
            yield _check_upload(daemon, runtimes[0], confinement)
            yield _check_cpu_clock(daemon, runtimes[0].image, confinement)
    else:
        detail = "Not tried, as there is no image to start."
        yield Diagnosis("limits", Severity.WARNING, detail, "Build a runtime, and check again.")
    yield check_images([runtime.name for runtime in runtimes])
    installed = installed_sdk()
    for runtime in runtimes:
        if copy := sdk_in(daemon, runtime):
            yield check_sdk(runtime.name, copy, installed)


def _check_upload(daemon: DockerDaemon, runtime: RuntimeImage, seat: Confinement) -> Diagnosis:
    """Builds a tiny bot into an image, as an upload is built, and removes the image."""
    manifest = Manifest(runtime.name, "true", "echo > built")
    with tempfile.TemporaryDirectory(prefix="arena-doctor-") as folder:
        source, bundle = Path(folder, "bot"), Path(folder, "bot.tar.gz")
        source.mkdir()
        (source / MANIFEST_NAME).write_bytes(write_manifest(manifest))
        (source / "id.txt").write_text(folder)  # so that its image is nobody else's
        program = Program(pack(source, bundle).sha256, bundle, manifest)
        build = ImageBuild(daemon, program, runtime.image, Limits())
        try:
            with failures_as(HostError):
                build.run(replace(seat, writable=(BOT_FOLDER, "/tmp")))
                remove_image(daemon, image_name(program, runtime.image))
        except (HostError, BuildError) as error:
            detail = f"A sample upload could not be built: {str(error).rstrip('.')}."
            return Diagnosis("upload", Severity.BROKEN, detail, _SEE_DOCKER)
    return Diagnosis("upload", Severity.OK, "A sample upload was built into an image.")


def _check_cpu_clock(daemon: DockerDaemon, image: str, confinement: Confinement) -> Diagnosis:
    with daemon.container(confinement.config(image, "true", held=True)) as name, daemon.start(name):
        if meter_of(daemon, name):
            return Diagnosis("clock", Severity.OK, "A container's CPU time can be read.")
    fix = f"{UNMEASURABLE[0].upper()}{UNMEASURABLE[1:]}."
    return Diagnosis("clock", Severity.WARNING, "--clock cpu will be refused.", fix)


def _check_limits(daemon: DockerDaemon, image: str, confinement: Confinement) -> Diagnosis:
    config = confinement.config(image, _PROBE)
    config["HostConfig"]["LogConfig"] = {"Type": "json-file"}
    try:
        with failures_as(HostError), daemon.container(config) as name:
            daemon.api.start(name)
            daemon.api.wait(name, timeout=_PROBE_S)
            report = daemon.api.logs(name, stderr=False).decode(errors="replace")
            if not report:
                raise HostError(confinement.diagnosis(daemon.state(name)))
    except HostError as error:
        detail = f"A confined container did not run: {str(error).rstrip('.')}."
        return Diagnosis("limits", Severity.BROKEN, detail, _SEE_DOCKER)
    return judge_limits(report, confinement)


def judge_limits(report: str, asked: Confinement) -> Diagnosis:
    wanted = {
        "memory": str(asked.memory_mb << 20),
        "processes": str(asked.processes),
        "CPU": str(min(asked.cpus)),
        "capabilities": "0" * 16,
        "files": "ro",
        "network": "none",
    }
    seen = dict(line.partition("=")[::2] for line in report.splitlines())
    if loose := [name for name, value in wanted.items() if seen.get(name, value) != value]:
        detail = f"A container ran without its limit on: {', '.join(loose)}."
        return Diagnosis("limits", Severity.BROKEN, detail, "Mend what `docker info` warns of.")
    if unseen := [name for name in wanted if name not in seen]:
        detail = f"A container ran, but could not see its limit on: {', '.join(unseen)}."
        fix = "Some OCI runtimes hide them. Check with `docker stats` while a bot plays."
        return Diagnosis("limits", Severity.WARNING, detail, fix)
    return Diagnosis(
        "limits", Severity.OK, f"A container ran with its limits on: {', '.join(wanted)}."
    )


def check_images(names: Sequence[str]) -> Diagnosis:
    if not names:
        return Diagnosis(
            "images", Severity.BROKEN, "No runtime is built.", "Run: arena runtime build"
        )
    if missing := [name for name in STANDARD if name not in names]:
        detail = f"Bots can't use these runtimes, which are not built: {', '.join(missing)}."
        fix = f"Run: arena runtime build {' '.join(missing)}"
        return Diagnosis("images", Severity.WARNING, detail, fix)
    return Diagnosis("images", Severity.OK, f"These runtimes are built: {', '.join(names)}.")


def check_sdk(runtime: str, copy: Mapping[str, bytes], installed: Mapping[str, bytes]) -> Diagnosis:
    """Files are compared, as a checkout changes while its version number stays."""
    if copy == installed:
        return Diagnosis("sdk", Severity.OK, f"The runtime {runtime} has the installed SDK.")
    detail = f"The runtime {runtime} was built with another SDK than the one now installed."
    fix = (
        f"Run: arena runtime build {runtime}"
        if runtime in ("python", "python-ml")
        else f"Run `arena runtime build python`, then `arena runtime add {runtime}` as before."
    )
    return Diagnosis("sdk", Severity.WARNING, detail, fix)


def installed_sdk() -> dict[str, bytes]:
    return {path: source for path, source in sdk_files().items() if path.endswith(".py")}


def sdk_in(daemon: DockerDaemon, runtime: RuntimeImage) -> dict[str, bytes]:
    """Empty for a runtime that has no copy. The container is only read, never started."""
    with daemon.container({"Image": runtime.image, "Entrypoint": ["/bin/sh"]}) as name:
        try:
            chunks, _ = daemon.api.get_archive(name, "/opt/sdk")
        except NotFound:
            return {}
        with tarfile.open(fileobj=io.BytesIO(b"".join(chunks))) as archive:
            sources = (each for each in archive if each.name.endswith(".py"))
            return {e.name: file.read() for e in sources if (file := archive.extractfile(e))}
