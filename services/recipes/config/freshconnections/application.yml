# HikariCP tests a connection that has been idle before it lends it, with no setting.
# It accepts no lifetime as short as the lab's. These values suit a server that drops
# connections after 5 minutes.
spring:
  datasource:
    hikari:
      max-lifetime: 240000 # Milliseconds. The least allowed is 30000.
      keepalive-time: 60000 # It pings idle connections this often.
