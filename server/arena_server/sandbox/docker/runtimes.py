"""A runtime is an image tagged `scopone-arena/NAME`, which describes itself in a label."""

import json
import re
from dataclasses import dataclass

from docker import APIClient
from docker.errors import NotFound

from arena.values import Runtime
from arena_core.base.limits import Limits

REPOSITORY = "scopone-arena"
LABEL = "scopone-arena.runtime"
NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+([._-][a-z0-9]+)*")


@dataclass(frozen=True, kw_only=True)
class RuntimeImage:
    name: str
    image: str
    """The image's id, which changes whenever the runtime does."""
    architecture: str
    versions: tuple[str, ...]
    packages: tuple[str, ...]
    apt: tuple[str, ...]
    """The Debian packages that the organiser added."""
    memory_mb: int | None

    def seat_memory_mb(self, limits: Limits) -> int:
        return max(limits.memory_mb, self.memory_mb or 0)

    def offered(self, limits: Limits) -> Runtime:
        """What teams are told."""
        return Runtime(
            name=self.name,
            architecture=self.architecture,
            versions=self.versions,
            packages=self.packages + self.apt,
            memory_mb=self.seat_memory_mb(limits),
            processes=limits.processes,
            scratch_mb=limits.scratch_mb,
        )


def runtime_names(api: APIClient) -> list[str]:
    images = api.images(name=f"{REPOSITORY}/*")
    tags = (tag for image in images for tag in image["RepoTags"] or ())
    found = (re.fullmatch(rf"{REPOSITORY}/(.+):latest", tag) for tag in tags)
    return sorted(match[1] for match in found if match)


def all_runtimes(api: APIClient) -> list[RuntimeImage]:
    return [runtime for name in runtime_names(api) if (runtime := find_runtime(api, name))]


def find_runtime(api: APIClient, name: str) -> RuntimeImage | None:
    if not NAME.fullmatch(name):
        return None
    try:
        image = api.inspect_image(f"{REPOSITORY}/{name}:latest")
    except NotFound:
        return None
    facts = json.loads((image["Config"].get("Labels") or {}).get(LABEL, "{}"))
    return RuntimeImage(
        name=name,
        image=image["Id"],
        architecture=f"{image['Os']}/{image['Architecture']}",
        versions=tuple(facts.get("versions", ())),
        packages=tuple(facts.get("packages", ())),
        apt=tuple(facts.get("apt", ())),
        memory_mb=facts.get("memory_mb"),
    )
