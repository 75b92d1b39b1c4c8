# Workers for a server on another machine. worker.env says where that is. See docs/organiser/deploy.md.
name: scopone-arena-workers

services:
  worker:
    image: ${ARENA_IMAGE:-scopone-arena}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      network: ${BUILD_NETWORK:-default}
      args:
        BASE: ${BASE_IMAGE:-debian:trixie-slim}
    command: [worker]
    env_file:
      - {path: worker.env, required: false}
    volumes:
      # Replicas learn of each other through this volume, and so take different CPUs.
      - cache:/cache
      # --clock cpu reads the bots' CPU time, and their waits for a CPU, from these.
      - /sys/fs/cgroup:/host/sys/fs/cgroup:ro
      - /proc:/host/proc:ro
      # Whoever can use this socket is root on this machine.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    group_add:
      - ${DOCKER_GID:?set it in .env to what stat -c %g /var/run/docker.sock prints}
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
    # A worker exits as soon as its jobs have ended; this is only the longest that it may take.
    stop_grace_period: ${WORKER_GRACE:-1h}
    logging:
      driver: local

volumes:
  cache:
