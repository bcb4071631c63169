# The live demo: see docs/compose.md. Ports and settings go in .env (see .env.example).
name: headroom

# Docker and Podman hand a company's proxy to every container, and it cannot reach the others.
# All calls between containers are plain HTTP. no_proxy would not do: BusyBox's wget ignores it.
x-no-proxy: &no-proxy
  http_proxy: ""
  HTTP_PROXY: ""

x-container: &container
  restart: on-failure
  environment: *no-proxy # a container with variables of its own merges these in again
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 5m, max-file: "2"}

# Their start-up logs would bury the links that lab prints. `docker compose logs` has them.
x-third-party: &third-party
  <<: *container
  attach: false

x-service: &service
  <<: *container
  image: ${COMPOSE_PROJECT_NAME}-service:local # order builds it
  pull_policy: never
  cap_drop: [ALL]
  env_file:
    - &settings {path: "${HEADROOM_SETTINGS_FILE:-.env}", required: false}

# A service opens its admin port only when it is ready. Checks go there, since on
# the public port they would queue with a lab's load and show in its metrics.
# Each check starts a process in its container, and a burst of those stalls a lab on two
# cores. So they are rare, and the stubs, which wait for nothing, have none.
x-health: &health
  interval: 15s
  timeout: 5s
  retries: 4
  start_period: 30s

x-healthy: &healthy
  condition: service_healthy

x-started: &started
  condition: service_started

# Compose starts nothing more once a container fails to start, as on a port that is taken.
# So those that only watch start after lab, and the console and labs come up without them.
x-watcher: &watcher
  <<: *third-party
  depends_on:
    lab: *started

# Each program reads only the variables that begin with its own name.
x-wiring: &wiring
  <<: *no-proxy
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  ORDER_ADMIN_TOKEN: &token ${HEADROOM_ADMIN_TOKEN:-headroom-demo}
  AUTH_ADMIN_TOKEN: *token
  PAYMENT_ADMIN_TOKEN: *token
  INVENTORY_ADMIN_TOKEN: *token
  SHIPPING_ADMIN_TOKEN: *token
  LOYALTY_ADMIN_TOKEN: *token
  TOOLS_ADMIN_TOKEN: *token
  CRM_ADMIN_TOKEN: *token

services:
  nginx:
    <<: *third-party
    image: nginx:1.30.6-alpine
    user: "101:101"
    cap_drop: [ALL]
    command:
      - sh
      - -c
      - awk -f /etc/nginx/resolver.awk /etc/resolv.conf >/tmp/resolver.conf && exec nginx -e stderr -g 'daemon off;'
    ports: ["127.0.0.1:${HEADROOM_NGINX_PORT:-8080}:8080"]
    volumes:
      - ./deploy/nginx/nginx.conf:/etc/nginx/nginx.conf:ro,z
      - ./deploy/nginx/resolver.awk:/etc/nginx/resolver.awk:ro,z
    mem_limit: 32m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9080/"]

  order:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, target: service}
    environment:
      <<: *wiring
      ORDER_ADDR: ":8080"
      ORDER_ADMIN_ADDR: ":9080"
      ORDER_DATABASE_URL: &database postgres://headroom:headroom@postgres:5432/headroom?sslmode=disable
      ORDER_AUTH_URL: http://auth:8081
      ORDER_PAYMENT_URL: http://payment:8083
      ORDER_INVENTORY_URL: http://inventory:8084
      ORDER_SHIPPING_URL: http://shipping:8085
      ORDER_LOYALTY_URL: http://loyalty:8086
      GOMEMLIMIT: 256MiB
    mem_limit: 304m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9080/metrics"]
    depends_on:
      postgres: *healthy
      auth: *started
      payment: *started
      inventory: *started
      shipping: *started
      loyalty: *started

  auth:
    <<: *service
    command: [auth]
    env_file:
      - {path: deploy/auth.env, required: true}
      - *settings # the later file wins
    ports: ["127.0.0.1:${HEADROOM_AUTH_PORT:-8081}:8081"]
    environment:
      <<: *wiring
      AUTH_ADDR: ":8081"
      AUTH_ADMIN_ADDR: ":9081"
      AUTH_DATABASE_URL: *database
      GOMEMLIMIT: 28MiB
    mem_limit: 40m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9081/metrics"]
    depends_on:
      postgres: *healthy

  tools:
    <<: *service
    command: [tools]
    ports: ["127.0.0.1:${HEADROOM_TOOLS_PORT:-8082}:8082"]
    environment:
      <<: *wiring
      TOOLS_ADDR: ":8082"
      TOOLS_ADMIN_ADDR: ":9082"
      TOOLS_ALLOWED_HOSTS: localhost,tools
      TOOLS_DATABASE_URL: *database
      TOOLS_CRM_URL: http://crm:8087
      TOOLS_FILES_PATH: /data/samples
      GOMEMLIMIT: 48MiB
    mem_limit: 64m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9082/metrics"]
    depends_on:
      postgres: *healthy
      crm: *started

  payment:
    <<: *service
    command: [payment]
    environment:
      <<: *wiring
      PAYMENT_ADDR: ":8083"
      PAYMENT_ADMIN_ADDR: ":9083"
      PAYMENT_LEDGER_PATH: /data/ledger.db
      GOMEMLIMIT: 68MiB
    volumes: ["ledger:/data"]
    mem_limit: 88m

  inventory:
    <<: *service
    command: [dependency, inventory]
    environment:
      <<: *wiring
      INVENTORY_ADDR: ":8084"
      INVENTORY_ADMIN_ADDR: ":9084"
      GOMEMLIMIT: 68MiB
    mem_limit: 88m

  shipping:
    <<: *service
    command: [dependency, shipping]
    environment:
      <<: *wiring
      SHIPPING_ADDR: ":8085"
      SHIPPING_ADMIN_ADDR: ":9085"
      GOMEMLIMIT: 68MiB
    mem_limit: 88m

  loyalty:
    <<: *service
    command: [dependency, loyalty]
    environment:
      <<: *wiring
      LOYALTY_ADDR: ":8086"
      LOYALTY_ADMIN_ADDR: ":9086"
      GOMEMLIMIT: 68MiB
    mem_limit: 88m

  crm:
    <<: *service
    command: [crm]
    environment:
      <<: *wiring
      CRM_ADDR: ":8087"
      CRM_ADMIN_ADDR: ":9087"
      GOMEMLIMIT: 24MiB
    mem_limit: 36m

  postgres:
    <<: *third-party
    image: postgres:18.4
    command:
      - postgres
      - --shared_preload_libraries=pg_stat_statements
      - --track_io_timing=on
      - --max_connections=300
      - --shared_buffers=32MB
      - --max_wal_size=256MB
    ports: ["127.0.0.1:${HEADROOM_POSTGRES_PORT:-54329}:5432"]
    environment:
      <<: *no-proxy
      POSTGRES_USER: headroom
      POSTGRES_PASSWORD: headroom
      POSTGRES_DB: headroom
    volumes:
      - postgres:/var/lib/postgresql
      - ./deploy/postgres/init.sql:/docker-entrypoint-initdb.d/init.sql:ro,z
    mem_limit: 448m # a busy connection takes about 2 MB
    healthcheck:
      <<: *health
      # Over TCP: the temporary server that runs init.sql answers on the socket.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, headroom]

  postgres-exporter:
    <<: *third-party
    image: quay.io/prometheuscommunity/postgres-exporter:v0.19.1
    # The panels read only postgres-queries.yaml. Each of these would query PostgreSQL every second.
    command:
      - --no-collector.database
      - --no-collector.locks
      - --no-collector.replication
      - --no-collector.replication_slot
      - --no-collector.roles
      - --no-collector.stat_bgwriter
      - --no-collector.stat_database
      - --no-collector.stat_progress_vacuum
      - --no-collector.stat_user_tables
      - --no-collector.statio_user_tables
      - --no-collector.wal
    environment:
      <<: *no-proxy
      DATA_SOURCE_NAME: *database
      PG_EXPORTER_EXTEND_QUERY_PATH: /etc/postgres-queries.yaml
      PG_EXPORTER_DISABLE_DEFAULT_METRICS: "true"
      PG_EXPORTER_DISABLE_SETTINGS_METRICS: "true"
      GOMEMLIMIT: 24MiB
    volumes: ["./deploy/prometheus/postgres-queries.yaml:/etc/postgres-queries.yaml:ro,z"]
    mem_limit: 48m
    depends_on:
      postgres: *healthy

  prometheus:
    <<: *watcher
    image: quay.io/prometheus/prometheus:v3.13.1
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=6h
      - --storage.tsdb.retention.size=1GB
      - --enable-feature=exemplar-storage
    ports: ["127.0.0.1:${HEADROOM_PROMETHEUS_PORT:-9090}:9090"]
    environment:
      <<: *no-proxy
      GOMEMLIMIT: 256MiB
    volumes:
      - metrics:/prometheus
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro,z
      - ./deploy/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro,z
    mem_limit: 384m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]
      start_period: 3m # it first replays its log

  # The services retry, then drop, the spans that Jaeger does not take.
  jaeger:
    <<: *watcher
    image: quay.io/jaegertracing/jaeger:2.19.0
    command: [--config, /etc/jaeger/config.yaml]
    ports: ["127.0.0.1:${HEADROOM_JAEGER_PORT:-16686}:16686"]
    environment:
      <<: *no-proxy
      GOMEMLIMIT: 72MiB
    volumes: ["./deploy/jaeger/config.yaml:/etc/jaeger/config.yaml:ro,z"]
    tmpfs: [/tmp] # or each start would leave an anonymous volume behind
    mem_limit: 96m

  grafana:
    <<: *watcher
    # From 13.2 the Prometheus and Jaeger data sources are plugins: revisit GF_PLUGINS_* then.
    image: grafana/grafana:13.1.6
    ports: ["127.0.0.1:${HEADROOM_GRAFANA_PORT:-3000}:3000"]
    environment:
      <<: *no-proxy
      HEADROOM_JAEGER_URL: http://127.0.0.1:${HEADROOM_JAEGER_PORT:-16686} # for the exemplars' links
      GF_SERVER_ROOT_URL: http://127.0.0.1:${HEADROOM_GRAFANA_PORT:-3000}/
      GF_SERVER_ENABLE_GZIP: "false" # it costs memory, and saves nothing on loopback
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/home.json
      GF_DASHBOARDS_MIN_REFRESH_INTERVAL: 1s
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_FEEDBACK_LINKS_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GOMEMLIMIT: 448MiB
    volumes:
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro,z
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro,z
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro,z
    mem_limit: 768m # Grafana 13 is reported killed at 400 MB (grafana/grafana 123017)
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]
      start_period: 3m # it first builds its database

  # Starts after the shop, so that its traffic and the console work when it prints the links.
  lab:
    <<: *container
    image: ${COMPOSE_PROJECT_NAME}-lab:local
    pull_policy: never
    build: {context: ., dockerfile: deploy/Dockerfile, target: lab}
    init: true
    cap_drop: [ALL]
    ports: ["127.0.0.1:${HEADROOM_LAB_PORT:-8090}:8090"]
    environment:
      <<: *wiring
      HEADROOM_STACK: >-
        {"database": "postgres://headroom:headroom@postgres:5432/headroom?sslmode=disable",
        "services": {
        "order": {"url": "http://order:8080", "admin": "http://order:9080"},
        "auth": {"url": "http://auth:8081", "admin": "http://auth:9081"},
        "tools": {"url": "http://tools:8082", "admin": "http://tools:9082"},
        "crm": {"url": "http://crm:8087", "admin": "http://crm:9087"},
        "payment": {"url": "http://payment:8083", "admin": "http://payment:9083"},
        "inventory": {"url": "http://inventory:8084", "admin": "http://inventory:9084"},
        "shipping": {"url": "http://shipping:8085", "admin": "http://shipping:9085"},
        "loyalty": {"url": "http://loyalty:8086", "admin": "http://loyalty:9086"}},
        "lab": "http://127.0.0.1:${HEADROOM_LAB_PORT:-8090}",
        "links": [
        {"name": "Grafana", "url": "http://127.0.0.1:${HEADROOM_GRAFANA_PORT:-3000}"},
        {"name": "Jaeger", "url": "http://127.0.0.1:${HEADROOM_JAEGER_PORT:-16686}"},
        {"name": "Prometheus", "url": "http://127.0.0.1:${HEADROOM_PROMETHEUS_PORT:-9090}"},
        {"name": "An order, through nginx", "url": "http://127.0.0.1:${HEADROOM_NGINX_PORT:-8080}/api/orders/1/summary"}]}
      GOMEMLIMIT: 128MiB # for lab itself; most of the limit is for k6 and the scratch services
    volumes: ["lab:/data"]
    mem_limit: 1152m
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8090/health"]
    depends_on:
      nginx: *healthy
      order: *healthy
      auth: *healthy
      tools: *healthy

  # A shell for exercises: docker compose run --rm workshop. `up` leaves it out.
  workshop:
    <<: *container
    profiles: [workshop]
    restart: "no"
    image: ${COMPOSE_PROJECT_NAME}-workshop:local
    pull_policy: never
    build: {context: ., dockerfile: deploy/Dockerfile, target: workshop}
    init: true
    cap_drop: [ALL]
    user: ${HEADROOM_USER:-1000:1000} # on Linux, it must be able to write to the checkout
    environment:
      <<: *no-proxy
      HEADROOM_CHECK_DATABASE_URL: *database
    volumes: [".:/checkout:z"]
    mem_limit: 1024m
    depends_on:
      postgres: *healthy

  # A drill of your own service: docker compose run --rm drill drill.yaml. `up` leaves it out.
  # It joins the network of this machine, or of the service's container, so both sides use 127.0.0.1.
  drill:
    <<: *container
    profiles: [drill]
    restart: "no"
    image: ${COMPOSE_PROJECT_NAME}-lab:local
    pull_policy: never
    build: {context: ., dockerfile: deploy/Dockerfile, target: lab}
    entrypoint: [lab, drill]
    command: [--help]
    init: true
    cap_drop: [ALL]
    user: ${HEADROOM_USER:-1000:1000} # on Linux, it must be able to write its report
    network_mode: ${HEADROOM_DRILL_NETWORK:-host}
    working_dir: /checkout
    volumes: [".:/checkout:z"]
    mem_limit: 2048m

volumes:
  postgres:
  ledger:
  lab:
  metrics:
