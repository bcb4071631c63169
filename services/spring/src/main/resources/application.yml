# With no profile, every fix is on. Each profile below takes one fix away, and leaves Spring's default.
payment:
  url: http://127.0.0.1:9100
server:
  address: 127.0.0.1
spring:
  datasource:
    url: jdbc:postgresql://127.0.0.1:5432/shop
  mvc:
    problemdetails:
      enabled: true
management:
  endpoint:
    health:
      probes:
        add-additional-paths: true # /livez and /readyz, on the port of the requests.
---
spring:
  config.activate.on-profile: "!open-in-view"
  jpa:
    open-in-view: false # Otherwise a request keeps its connection from its first statement to its end.
---
spring:
  config.activate.on-profile: "!platform-threads"
  threads:
    virtual:
      enabled: true
---
spring:
  config.activate.on-profile: "!no-timeout"
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 3s
---
spring:
  config.activate.on-profile: "!long-pool-wait"
  datasource:
    hikari:
      connection-timeout: 1000 # Milliseconds. The default is 30 s.
      validation-timeout: 500
---
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 24
        max-wait-duration: 75ms
---
spring.config.activate.on-profile: no-bulkhead
resilience4j.bulkhead.instances.payment.max-concurrent-calls: 1000000
