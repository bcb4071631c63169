spring:
  datasource:
    hikari:
      maximum-pool-size: 10
      connection-timeout: 500 # Milliseconds. The default is 30 s.
      validation-timeout: 250 # The least allowed. At the default, one dead connection can take 5 s.
