from tests.support.docker import bench, docker_api

__all__ = ["bench", "docker_api"]
