spring:
  datasource:
    hikari:
      maximum-pool-size: 8 # The default is 10.
      minimum-idle: 8
