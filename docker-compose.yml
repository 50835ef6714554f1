name: fleetlens

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgresql://fleetlens@postgres/fleetlens
    PGPASSFILE: /secrets/pgpass
    REDIS_URL: redis://redis/0
    FLEETLENS_LOG_FORMAT: json
    # From your shell, or a .env file beside this one. docs/reference/settings.md explains them.
    FLEETLENS_URL: ${FLEETLENS_URL:-}
    FLEETLENS_PROXY_COUNT: ${FLEETLENS_PROXY_COUNT:-}
    FLEETLENS_SECRET_KEY: ${FLEETLENS_SECRET_KEY:-}
    FLEETLENS_EMAIL_URL: ${FLEETLENS_EMAIL_URL:-}
    FLEETLENS_EMAIL_FROM: ${FLEETLENS_EMAIL_FROM:-}
    FLEETLENS_ALLOWED_NETWORKS: ${FLEETLENS_ALLOWED_NETWORKS:-}
    FLEETLENS_OSV_URLS: ${FLEETLENS_OSV_URLS:-}
    FLEETLENS_OSV_HOURS: ${FLEETLENS_OSV_HOURS:-}
    FLEETLENS_RATE_FACTOR: ${FLEETLENS_RATE_FACTOR:-}
    FLEETLENS_LOG_LEVEL: ${FLEETLENS_LOG_LEVEL:-}
    FLEETLENS_METRICS_TOKEN: ${FLEETLENS_METRICS_TOKEN:-}
  volumes:
    - data:/data
    - secrets:/secrets:ro

services:
  # Makes the database's password on the first start, so that none is shipped.
  secrets:
    build: .
    working_dir: /secrets
    command:
      - sh
      - -ec
      - |
        umask 077
        test -s postgres-password || python -c 'import secrets; print(secrets.token_hex(24))' > postgres-password
        echo "*:*:*:fleetlens:$$(cat postgres-password)" > pgpass
    volumes:
      - secrets:/secrets

  postgres:
    image: postgres:17
    shm_size: 256m
    restart: unless-stopped
    environment:
      POSTGRES_USER: fleetlens
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fleetlens]
      interval: 5s
      retries: 20
    depends_on:
      secrets: {condition: service_completed_successfully}

  # Holds only wake-up calls, so it needs no volume: the database remembers the work.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  web:
    <<: *app
    command: [fleetlens, serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
      interval: 5s
      timeout: 5s
      start_period: 10m  # an upgrade migrates first
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  worker:
    <<: *app
    command: [celery, --quiet, --app, console.celery, worker, --concurrency, "2"]
    healthcheck:
      test: [CMD-SHELL, 'celery --broker "$$REDIS_URL" inspect ping --timeout 10 --destination "celery@$$(uname -n)"']
      timeout: 20s
      start_period: 1m
    depends_on:
      web: {condition: service_healthy}

  beat:
    <<: *app
    command: [celery, --quiet, --app, console.celery, beat, --enable-remote-control]
    healthcheck:
      test: [CMD-SHELL, 'celery --broker "$$REDIS_URL" inspect ping --timeout 10 --destination "celerybeat@$$(uname -n)"']
      timeout: 20s
      start_period: 1m
    depends_on:
      web: {condition: service_healthy}

volumes:
  data:
  postgres:
  secrets:
