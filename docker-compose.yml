# The server and Neo4j. There is no built-in password or key: docs/deployment.md shows how to make the .env file.
name: graph-lineage

x-server: &server
  build: .
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    # Not `service_healthy`: the webhook accepts events while Neo4j starts.
    neo4j:
      condition: service_started
  healthcheck:
    test: [CMD, python, -m, graph_lineage.server.healthcheck, /readyz]
    interval: 10s
    timeout: 5s
    start_period: 90s

x-server-environment: &server-environment
  GRAPH_LINEAGE_NEO4J: bolt://neo4j:7687
  GRAPH_LINEAGE_NEO4J_PASSWORD: ${GRAPH_LINEAGE_NEO4J_PASSWORD:?set it in .env, with 8 or more characters}
  # With this password, every server keeps the journal and the keys in the `postgres` profile's database.
  GRAPH_LINEAGE_JOURNAL: ${GRAPH_LINEAGE_POSTGRES_PASSWORD:+postgresql://lineage:${GRAPH_LINEAGE_POSTGRES_PASSWORD}@postgres:5432/lineage}
  GRAPH_LINEAGE_ADMIN_KEYS: ${GRAPH_LINEAGE_ADMIN_KEYS:?set it in .env, with 16 or more characters}
  GRAPH_LINEAGE_INGEST_KEYS: ${GRAPH_LINEAGE_INGEST_KEYS:-}
  GRAPH_LINEAGE_READ_KEYS: ${GRAPH_LINEAGE_READ_KEYS:-}
  GRAPH_LINEAGE_ALERT_HOSTS: ${GRAPH_LINEAGE_ALERT_HOSTS:-}
  GRAPH_LINEAGE_PUBLIC_URL: ${GRAPH_LINEAGE_PUBLIC_URL:-}

services:
  server:
    <<: *server
    environment:
      <<: *server-environment
      GRAPH_LINEAGE_INSTANCE: server
      # With GRAPH_LINEAGE_TLS_DIR, a folder that holds cert.pem and key.pem, the server speaks only HTTPS.
      GRAPH_LINEAGE_TLS_CERT: ${GRAPH_LINEAGE_TLS_DIR:+/tls/cert.pem}
      GRAPH_LINEAGE_TLS_KEY: ${GRAPH_LINEAGE_TLS_DIR:+/tls/key.pem}
    ports: ["${GRAPH_LINEAGE_PUBLISH:-127.0.0.1:5000}:5000"]
    volumes: ["journal:/data", "${GRAPH_LINEAGE_TLS_DIR:-no-tls}:/tls:ro"]

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 2m
    environment:
      NEO4J_AUTH: neo4j/${GRAPH_LINEAGE_NEO4J_PASSWORD:?set it in .env, with 8 or more characters}
      NEO4J_server_memory_heap_max__size: ${GRAPH_LINEAGE_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${GRAPH_LINEAGE_PAGE_CACHE:-512m}
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Keeps Browser from loading third-party scripts.
      NEO4J_dbms_security_http__static__content__security__policy__header: "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; connect-src 'self' ws: wss:; base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["graph:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7474"]
      interval: 10s
      timeout: 5s
      start_period: 90s

  # `docker compose --profile kafka up` adds a broker, and a second server that consumes it into the same graph.
  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 30s
      timeout: 20s
      start_period: 60s

  kafka-consumer:
    <<: *server
    profiles: [kafka]
    environment:
      <<: *server-environment
      GRAPH_LINEAGE_INSTANCE: kafka-consumer
      GRAPH_LINEAGE_KAFKA: kafka:19092
      GRAPH_LINEAGE_KAFKA_TOPIC: ${GRAPH_LINEAGE_KAFKA_TOPIC:-openlineage}
      GRAPH_LINEAGE_KAFKA_OPTION: allow.auto.create.topics=true
    volumes: ["kafka-journal:/data"]

  # `docker compose --profile postgres up` adds PostgreSQL, and a projector that takes over when the server is lost.
  postgres:
    profiles: [postgres]
    image: postgres:17
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      POSTGRES_USER: lineage
      # The image refuses to start with an empty one.
      POSTGRES_PASSWORD: ${GRAPH_LINEAGE_POSTGRES_PASSWORD:-}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lineage]
      interval: 10s
      timeout: 5s
      start_period: 30s

  projector:
    <<: *server
    profiles: [postgres]
    environment:
      <<: *server-environment
      GRAPH_LINEAGE_SERVER_ROLE: project

volumes:
  postgres:
  journal:
  graph:
  kafka:
  kafka-journal:
  # Stays empty. Compose has no optional mount, so this stands in for the folder of certificates.
  no-tls:
