from tests.support.docker import docker_api, sandboxes

__all__ = ["docker_api", "sandboxes"]
