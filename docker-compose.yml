# Put POSTGRES_PASSWORD (letters and digits) in a file .env beside this one, then: docker compose up
# The log of `setup` shows the first sign-in.

x-rulewright: &rulewright
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://rulewright:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/rulewright
    RULEWRIGHT_LOG: json
    REDIS_URL: redis://redis:6379/0
    RULEWRIGHT_URL: ${RULEWRIGHT_URL:-http://127.0.0.1:8000}
    RULEWRIGHT_MAIL_URL: ${RULEWRIGHT_MAIL_URL:-}
    RULEWRIGHT_SOLVERS: ${RULEWRIGHT_SOLVERS:-}
    RULEWRIGHT_WEBHOOK_NETWORKS: ${RULEWRIGHT_WEBHOOK_NETWORKS:-}
  volumes:
    - data:/data
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  setup:
    <<: *rulewright
    command: [setup]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *rulewright
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s

  worker:
    <<: *rulewright
    command: [worker]

  # Optimization jobs have a queue of their own, so that a long solve delays no webhook.
  solver:
    <<: *rulewright
    command: [worker, --jobs]

  sweep:
    <<: *rulewright
    command: [sweep]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rulewright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rulewright]
      interval: 2s
      retries: 30

  # It holds only wake-up calls for the workers, so it needs no volume.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
