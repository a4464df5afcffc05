# One gateway and its database, on this machine's loopback. Checked with `docker compose config`; never run.
# In a clone, put POSTGRES_PASSWORD in a file named .env beside this one, and then:
#   docker compose -f docs/deploy/compose.yaml up
name: interlock

services:
  gateway:
    build: ../..
    environment:
      INTERLOCK_DATABASE_URL: postgres://interlock@postgres/interlock
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      INTERLOCK_PUBLIC_URL: ${INTERLOCK_PUBLIC_URL:-http://127.0.0.1:8700}
    ports: ["127.0.0.1:8700:8700"]
    volumes: ["master-key:/var/lib/interlock"]
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 60s # to finish the sends under way
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: interlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      # Over TCP, which the server that only sets the database up does not open.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, interlock]
      interval: 2s
      retries: 30

volumes:
  master-key:
  database:
