# The arena on one machine, reachable from that machine only. See docs/organiser/deploy.md.
name: scopone-arena

services:
  server:
    image: ${ARENA_IMAGE:-scopone-arena}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      network: ${BUILD_NETWORK:-default}
      args:
        BASE: ${BASE_IMAGE:-debian:trixie-slim}
    command: [serve]
    environment:
      ARENA_SANDBOX: docker
    env_file:
      - {path: server.env, required: false}
    ports:
      - 127.0.0.1:${GRPC_PORT:-50051}:50051
      - 127.0.0.1:${WEB_PORT:-8080}:8080
    volumes:
      - data:/data
      # --clock cpu reads the bots' CPU time, and their waits for a CPU, from these.
      - /sys/fs/cgroup:/host/sys/fs/cgroup:ro
      - /proc:/host/proc:ro
      # Whoever can use this socket is root on this machine.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    group_add:
      - ${DOCKER_GID:?set it in .env to what stat -c %g /var/run/docker.sock prints}
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 16384
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    logging:
      driver: local

volumes:
  data:
