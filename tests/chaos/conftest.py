from tests.support.docker import docker_api

__all__ = ["docker_api"]
