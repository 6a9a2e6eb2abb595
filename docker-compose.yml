# Temporal, its UI, PostgreSQL and a worker, for the workspace in this folder. See docs/operating.md.
name: nightdesk

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: nightdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-nightdesk}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nightdesk]
      interval: 3s
      retries: 20
    restart: unless-stopped

  temporal:
    # Makes its own two databases beside Nightdesk's.
    image: temporalio/auto-setup:1.29.1
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: nightdesk
      POSTGRES_PWD: ${POSTGRES_PASSWORD:-nightdesk}
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      # On loopback only: whoever can reach Temporal can approve an edition.
      - 127.0.0.1:7233:7233
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace, default]
      interval: 5s
      retries: 30
    restart: unless-stopped

  temporal-ui:
    image: temporalio/ui:2.34.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8233:8080
    depends_on:
      temporal: {condition: service_healthy}
    restart: unless-stopped

  worker:
    build: .
    user: ${WORKER_USER:-1000:1000}
    init: true
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      NIGHTDESK_DATABASE_URL: postgresql://nightdesk:${POSTGRES_PASSWORD:-nightdesk}@postgres/nightdesk
    volumes:
      - ${NIGHTDESK_HOME:-.}:/workspace
    depends_on:
      temporal: {condition: service_healthy}
    restart: unless-stopped

volumes:
  postgres:
