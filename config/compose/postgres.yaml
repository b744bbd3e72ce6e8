# Moves the fleet's history to PostgreSQL:
#   HISTORY_PASSWORD=... docker compose -f docker-compose.yml -f config/compose/postgres.yaml up
services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:18}
    user: postgres
    read_only: true
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      POSTGRES_USER: fleetgate
      POSTGRES_PASSWORD: ${HISTORY_PASSWORD:?choose a password}
    volumes: ["history:/var/lib/postgresql"]
  fleetgate:
    environment:
      # The server has no certificate, and only the fleet's own network reaches it.
      HISTORY_URL: postgresql://fleetgate@postgres/fleetgate?sslmode=disable
      HISTORY_PASSWORD: ${HISTORY_PASSWORD:?choose a password}
    depends_on:
      postgres: {condition: service_started}

volumes:
  history:
