# A drill of your own service. Change the addresses, then run: lab drill drill.yaml
# Every request below is really sent, thousands of times. Use a test environment.
schema: 1
name: shop

# The service's PostgreSQL. With it, the drill can see a call that is made inside a transaction.
# It reads only the list of sessions. Log in as the service's own user.
# ${NAME} comes from the environment, and is never printed or saved.
# database: "postgres://shop:${DB_PASSWORD}@127.0.0.1:5432/shop"

# A route that answers at once and calls nothing. In Spring Boot: /actuator/health/liveness
health: http://127.0.0.1:8080/health

# The services that yours calls. The drill listens in their place, and makes each one slow, hung and failing.
# Start your service with its payment URL set to http://127.0.0.1:9100
dependencies:
  - name: payment
    listen: 127.0.0.1:9100
    reply: {status: 200, body: '{"status": "paid"}'}
    # In place of reply, the drill can pass each call on to the real one:
    # upstream: http://127.0.0.1:8083

# What the drill sends to your service. The rate is in requests a second.
requests:
  # One that calls the dependency. "{{fresh}}" is a new value each time, and needs its quotes.
  - name: buy
    method: POST
    url: http://127.0.0.1:8080/buy
    rate: 40
    headers:
      Idempotency-Key: "{{fresh}}"
      # Authorization: "Bearer ${TOKEN}"
    body: '{"sku": "A-1", "quantity": 1}'
  # One that only reads the database. If it stalls too, the two share something that has run out.
  - name: last
    url: http://127.0.0.1:8080/last
    rate: 10

# A service that waits longer than this for a hung dependency counts as having no timeout.
timeout_within: 10s
# A service that has more calls than this in flight at one dependency counts as having no limit.
limit_within: 50
