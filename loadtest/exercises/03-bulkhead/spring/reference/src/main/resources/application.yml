payment:
  url: http://127.0.0.1:9100
server:
  address: 127.0.0.1
management:
  endpoint:
    health:
      probes:
        add-additional-paths: true # The check asks /livez.
spring:
  datasource:
    url: jdbc:postgresql://127.0.0.1:5432/shop
  jpa:
    open-in-view: false # Otherwise a request keeps its connection from its first statement to its end.
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 2s
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 40
        max-wait-duration: 75ms
