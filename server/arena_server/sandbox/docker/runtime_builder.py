"""Has Docker make a runtime from its recipe."""

import io
import json
import os
import re
import tarfile
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.metadata import version

from docker.errors import APIError

from arena.errors import ArenaError, InvalidError, NotFoundError, UnavailableError
from arena_core.base.shipped import shipped
from arena_server.sandbox.docker.daemon import connect, failures_as
from arena_server.sandbox.docker.runtime_recipes import RuntimeRecipe
from arena_server.sandbox.docker.runtimes import (
    LABEL,
    REPOSITORY,
    RuntimeImage,
    find_runtime,
    runtime_names,
)

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_KEPT_LINES = 25
_DESCRIBE_S = 120


class RuntimeBuilder:
    """`report` is given each line that Docker prints; `network` is the one that builds use."""

    def __init__(self, report: Callable[[str], None], network: str | None = None) -> None:
        self._report = report
        self._network = network
        with failures_as(UnavailableError):
            self._api = connect(os.environ)

    def close(self) -> None:
        self._api.close()

    def existing(self, name: str) -> RuntimeImage:
        with failures_as(UnavailableError):
            if runtime := find_runtime(self._api, name.strip().lower()):
                return runtime
            have = ", ".join(runtime_names(self._api)) or "none. Run: arena runtime build"
        raise NotFoundError(f"Docker has no runtime {name!r}. It has: {have}")

    def make(self, recipe: RuntimeRecipe) -> RuntimeImage:
        """The tag comes last, so a server never sees a runtime that is half made."""
        with failures_as(UnavailableError):
            image = self._build(recipe)
            if volumes := self._api.inspect_image(image)["Config"].get("Volumes"):
                raise InvalidError(
                    f"the image declares a volume ({', '.join(volumes)}), where a bot could write "
                    "without limit. Use an image that has none."
                )
            facts = {**self._describe(image), "apt": recipe.apt, "memory_mb": recipe.memory_mb}
            unchanged = replace(
                recipe, files={"Dockerfile": f"FROM {image}".encode()}, arguments={}
            )
            labelled = self._build(unchanged, {LABEL: json.dumps(facts)})
            self._api.tag(labelled, f"{REPOSITORY}/{recipe.name}", "latest")
        return self.existing(recipe.name)

    def _describe(self, image: str) -> dict[str, list[str]]:
        """Asks an image what it holds."""
        api = self._api
        script = shipped("deploy/runtimes/describe.sh").read_text()
        container = api.create_container_from_config(
            {
                "Image": image,
                "Entrypoint": ["/bin/sh", "-c", script, "sh", version("scopone-arena")],
                "User": "65534:65534",
                "HostConfig": {"NetworkMode": "none", "LogConfig": {"Type": "json-file"}},
            }
        )["Id"]
        try:
            try:
                api.start(container)
                fit = api.wait(container, timeout=_DESCRIBE_S)["StatusCode"] == 0
            except APIError:
                fit = False
            if not fit:
                raise InvalidError(
                    "a runtime needs /bin/sh, head, tar and gzip, for any user and for this "
                    "machine's architecture. Use an image that has them."
                )
            lines = api.logs(container, stderr=False).decode(errors="replace").splitlines()
        finally:
            api.remove_container(container, v=True, force=True)
        facts: dict[str, list[str]] = {"versions": [], "packages": []}
        for kind, _, fact in (line.partition(" ") for line in lines):
            facts.get(kind, []).append(fact)
        return facts

    def _build(self, recipe: RuntimeRecipe, labels: Mapping[str, str] | None = None) -> str:
        """Returns the image's id."""
        image, last_lines = "", deque[str](maxlen=_KEPT_LINES)
        for event in self._api.build(
            fileobj=_context(recipe.files),
            custom_context=True,
            buildargs=dict(recipe.arguments),
            labels=dict(labels or {}),
            network_mode=self._network,
            rm=True,
            forcerm=True,
            decode=True,
        ):
            for line in _COLOUR.sub("", event.get("stream", "")).splitlines():
                if line.strip():
                    last_lines.append(line)
                    self._report(line)
            if "error" in event:
                failed = f"{recipe.name} could not be built. {recipe.advice} Docker said:"
                raise ArenaError("\n".join([failed, *last_lines, event["error"]]))
            image = event.get("aux", {}).get("ID", image)
        return image


def _context(files: Mapping[str, bytes]) -> io.BytesIO:
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    context.seek(0)
    return context
