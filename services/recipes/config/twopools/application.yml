server:
  tomcat:
    threads:
      max: 200 # It does not apply with virtual threads.
spring:
  datasource:
    hikari:
      maximum-pool-size: 64
