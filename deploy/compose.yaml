# Kafka, a worker, Prometheus and Grafana on one machine. This Kafka has no sign-in, so ports are on loopback only.
#   export TOOLSCREEN_KEY=$(toolscreen keygen) GRAFANA_PASSWORD=...
#   docker compose --file deploy/compose.yaml up --build
name: toolscreen

x-toolscreen: &toolscreen
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The folder, not the file: an editor saves by replacing the file, which a file's mount would not see.
  volumes: ["./policy:/etc/toolscreen/policy:ro"]

x-settings: &settings
  TOOLSCREEN_BROKER: kafka:29092
  TOOLSCREEN_POLICY: /etc/toolscreen/policy/policy.yaml

services:
  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:29092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://kafka:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,SERVICES:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:29092", --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  topics:
    <<: *toolscreen
    command: [topics, create]
    environment: *settings
    depends_on:
      kafka: {condition: service_healthy}

  worker:
    <<: *toolscreen
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      <<: *settings
      TOOLSCREEN_KEY: ${TOOLSCREEN_KEY:?make one with `toolscreen keygen`, and keep it}
    depends_on:
      topics: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9464/readyz', timeout=5)"]
      interval: 15s
      start_period: 60s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's user admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/toolscreen.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/toolscreen.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/toolscreen.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/toolscreen.json:ro

volumes:
  kafka:
  prometheus:
