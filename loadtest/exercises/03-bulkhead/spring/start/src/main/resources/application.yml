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
