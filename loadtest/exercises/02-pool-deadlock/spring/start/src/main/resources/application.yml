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
    hikari:
      connection-timeout: 2000 # Milliseconds. The default is 30 s.
      validation-timeout: 1000
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 2s
  jpa:
    open-in-view: false # Otherwise a request keeps its connection from its first statement to its end.
