# Added to compose.yaml: PostgreSQL, Temporal, and workers that scale with --scale worker=N.
services:
  server:
    environment:
      ARENA_DATABASE: postgresql://arena@postgres/arena
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to what openssl rand -hex 24 prints}
      ARENA_TEMPORAL: temporal:7233
    networks: [default, database, work]
    depends_on:
      postgres: {condition: service_healthy}
      temporal: {condition: service_healthy}

  worker:
    extends: {file: compose.worker.yaml, service: worker}
    environment:
      ARENA_SERVER: server:50051
      ARENA_TEMPORAL: temporal:7233
      ARENA_TOKEN_FILE: /data/worker.token
      ARENA_TABLES: ${WORKER_TABLES:-1}
    deploy:
      replicas: ${WORKERS:-1}
    volumes:
      - data:/data:ro
    networks: [work]
    # This also stops workers first, while the server can still take their results.
    depends_on:
      server: {condition: service_healthy}

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: *password
      # From version 18 the image's default is another folder, outside the volume below.
      PGDATA: /var/lib/postgresql/data
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      # Over TCP, since the server that sets up a new database already answers on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=arena]
      interval: 10s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 1m
    logging:
      driver: local

  temporal:
    image: ${TEMPORAL_IMAGE:-temporalio/temporal:1.7.0}
    command:
      - server
      - start-dev
      - --headless
      - --ip=0.0.0.0
      - --db-filename=/home/temporal/temporal.db
      # Priorities hold only within a partition.
      - --dynamic-config-value=matching.numTaskqueueReadPartitions=1
      - --dynamic-config-value=matching.numTaskqueueWritePartitions=1
    environment:
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
    ports:
      # Temporal asks nobody for a password: TEMPORAL_BIND must never be a public address.
      - ${TEMPORAL_BIND:-127.0.0.1}:${TEMPORAL_PORT:-7233}:7233
    volumes:
      - temporal:/home/temporal
    networks: [work]
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace=default]
      interval: 30s
      start_period: 2m
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    logging:
      driver: local

networks:
  database:
    internal: true
  work:

volumes:
  cache:
  postgres:
  temporal:
