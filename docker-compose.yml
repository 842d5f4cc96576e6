# Three brokers with mutual TLS, and a sensor feed: north -> hq <- south. See docs/deploy.md.
#
#   mvn package -DskipTests
#   docker compose up --wait
#   docker compose exec hq sluice sub "SELECT @origin, * FROM climate WHERE temp > 20"
#
# With --profile kafka, a fourth site has two brokers over Kafka. See docs/scaling.md.

x-container: &container
  image: ${COMPOSE_PROJECT_NAME:-sluice}-broker
  pull_policy: never # The service 'credentials' builds it.
  read_only: true
  tmpfs: ["/tmp:exec"] # Native libraries are unpacked there.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  SLUICE_CREDENTIALS: /var/lib/sluice/credentials
  SLUICE_LOGIN: /var/lib/sluice/admin.login
  SLUICE_LISTEN: 0.0.0.0:7400

x-site: &site
  <<: *container
  restart: unless-stopped
  environment:
    <<: *environment
    SLUICE_PEER: hq:7400
  healthcheck: {interval: 2s}
  depends_on:
    hq: {condition: service_healthy}

x-east: &east
  <<: *site
  profiles: [kafka]
  volumes: [east:/var/lib/sluice]
  depends_on:
    hq: {condition: service_healthy}
    kafka: {condition: service_started}

x-east-environment: &east-environment
  <<: *environment
  SLUICE_PEER: hq:7400
  SLUICE_KAFKA: kafka:9092
  SLUICE_SITE: east

services:
  # Makes whatever credentials are missing, and ends. It alone sees the authority's key; each broker
  # has a volume of its own, with its own key and a token that works nowhere else.
  credentials:
    <<: *container
    pull_policy: build
    build:
      context: .
      args: [BASE_IMAGE]
    user: root # To hand new volumes over to the image's user.
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    network_mode: none
    healthcheck: {disable: true}
    environment:
      SLUICE_AUTHORITY: /var/lib/sluice/authority
    volumes:
      - authority:/var/lib/sluice
      - hq:/sites/hq
      - north:/sites/north
      - south:/sites/south
      - east:/sites/east
      - sensors:/sensors
    command:
      - sh
      - -euc
      - |
        for name in $$(ls /sites); do
          cd /sites/$$name
          [ ! -e .equipped ] || continue
          case $$name in
            hq) role=--backbone ;;
            east) role='--backbone --host east-1 --host east-2' ;;
            *) role= ;;
          esac
          [ -e "$$SLUICE_AUTHORITY/authority.key" ] || sluice trust init
          sluice trust broker $$name $$role --host $$name --out credentials --keep
          sluice trust token admin --admin --credentials credentials --keep
          chown -R sluice:sluice . && : >.equipped
        done
        cd /sensors
        [ ! -e .equipped ] || exit 0
        sluice trust token sensors --publish climate --replace \
          --credentials /sites/north/credentials --credentials /sites/south/credentials
        chown -R sluice:sluice . && : >.equipped

  hq:
    <<: *site
    environment:
      <<: *environment
      SLUICE_HTTP: 0.0.0.0:7480
      SLUICE_MQTT: 0.0.0.0:8883
    ports:
      - 127.0.0.1:${HQ_PORT:-7400}:7400
      - 127.0.0.1:${HQ_HTTP_PORT:-7480}:7480
      - 127.0.0.1:${HQ_MQTT_PORT:-8883}:8883
    volumes: [hq:/var/lib/sluice]
    depends_on:
      credentials: {condition: service_completed_successfully}

  north:
    <<: *site
    volumes: [north:/var/lib/sluice]

  south:
    <<: *site
    volumes: [south:/var/lib/sluice]

  east-1:
    <<: *east
    networks: [default, kafka]
    environment:
      <<: *east-environment
      SLUICE_ADVERTISE: east-1:7400
      SLUICE_DATA: east-1

  east-2:
    <<: *east
    networks: [default, kafka]
    environment:
      <<: *east-environment
      SLUICE_ADVERTISE: east-2:7400
      SLUICE_DATA: east-2

  # One node, so one copy of each reading. It asks for no password, so only east's brokers reach it.
  kafka:
    # Not 4.3.0 or 4.4.0: see docs/scaling.md.
    image: ${KAFKA_IMAGE:-apache/kafka:4.2.2}
    profiles: [kafka]
    restart: unless-stopped
    networks: [kafka]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  # Made-up readings, one a second at each site. It is healthy once hq can get them from both.
  sensors:
    <<: *container
    restart: unless-stopped
    init: true
    environment:
      SLUICE_LOGIN: /var/lib/sluice/sensors.login
    volumes: [sensors:/var/lib/sluice]
    healthcheck:
      test: test -e /tmp/north -a -e /tmp/south
      interval: 2s
    depends_on:
      north: {condition: service_healthy}
      south: {condition: service_healthy}
    command:
      - bash
      - -c
      - |
        reading() {
          printf '{"room": "room-%d", "temp": %d.%d, "humid": %d}\n' \
            $$((RANDOM % 4)) $$((15 + RANDOM % 10)) $$((RANDOM % 10)) $$((40 + RANDOM % 30))
        }
        feed() {
          export SLUICE_BROKER=$$1:7400
          reading | sluice pub climate || exit
          until [[ $$(sluice status --json) == *'{"name":"hq"'* ]]; do sleep 1; done
          : >/tmp/$$1
          while sleep 1 && reading; do :; done | sluice pub climate --format json
        }
        feed north &
        feed south &
        wait -n

networks:
  kafka: {internal: true}

volumes:
  authority:
  hq:
  north:
  south:
  east:
  kafka:
  sensors:
