# A drill of your own service. Change the addresses, then run: lab drill drill.yaml
# Every request below is really sent, thousands of times. Use a test environment.
# ${NAME} comes from the environment, and is never printed or saved.
schema: 1
name: shop

# The service's PostgreSQL, as the service's own user. The drill reads only the list of sessions.
# Without it, the drill cannot check transactions and connections.
# database: "postgres://shop:${DB_PASSWORD}@127.0.0.1:5432/shop"
# To make the database slow, hung and cut too, point the service's database URL at this port.
# If it migrates while it starts, run this meanwhile: lab drill drill.yaml --stand-by
# database_listen: 127.0.0.1:9543
# How many copies of the service share that server in production, and its max_connections there.
# replicas: 4
# max_connections: 100

# A route that answers at once and calls nothing, on the same port as the requests.
# In Spring Boot: /livez, with management.endpoint.health.probes.add-additional-paths=true
health: http://localhost:8080/health

# The services that yours calls. The drill listens in their place, and makes each one slow, hung and failing.
# Start your service with its payment URL set to http://127.0.0.1:9100
# If it calls payment while it starts, run this meanwhile: lab drill drill.yaml --stand-by
dependencies:
  - name: payment
    listen: 127.0.0.1:9100
    # An answer that your service takes as a success:
    reply: {status: 200, body: '{"status": "paid"}'}
    # In place of reply, the drill can pass each call on to the real one:
    # upstream: http://127.0.0.1:8083
    # A longer wait for it counts as no timeout, and more calls in flight count as no limit.
    timeout_within: 10s
    limit_within: 50

# Sent before the load, and again after a 401. Its cookies are kept, and a saved value is used as {{token}}.
# login:
#   - method: POST
#     url: http://localhost:8080/login
#     body: {user: ann, password: "${SHOP_PASSWORD}"}
#     save: {token: data.token}

# Findings that you know of. They are listed, and do not fail the drill.
# accept:
#   - {cause: no_limit, dependency: payment, reason: "the vendor's code"}

# What the drill sends: a request that calls the dependency, and one that only reads the database.
# It finds a rate for each. A success is any 2xx; for another status, add expect: 303
requests:
  - name: buy
    method: POST
    url: http://localhost:8080/buy
    headers:
      # {{fresh}} is a new UUID each time. Text with a placeholder needs quotes.
      Idempotency-Key: "{{fresh}}"
      # Authorization: "Bearer {{token}}"
    body: {sku: A-1, quantity: 1}
  - name: last
    url: http://localhost:8080/last
