# Commander with PostgreSQL. In this folder:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >.env
#   docker compose up --detach
#   docker compose logs commander    # has the first-run link
name: commander

services:
  commander:
    build:
      context: ..
      dockerfile: deploy/server.Containerfile
    image: localhost/commander-server
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://commander:${POSTGRES_PASSWORD:?Put one in .env}@database/commander
      COMMANDER_PUBLIC_URL: ${COMMANDER_PUBLIC_URL:-}
    ports:
      - 127.0.0.1:8642:8642 # for others, put TLS in front: see Caddyfile
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      database:
        condition: service_healthy

  database:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: commander
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put one in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, commander]
      interval: 2s
      retries: 30

volumes:
  data:
  database:
