spring:
  datasource:
    hikari:
      maximum-pool-size: 20 # 60 connections for 3 replicas.
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 13 # 40 calls for 3 replicas.
        max-wait-duration: 75ms
