# 45 calls a second of 200 ms keep 9 slots busy on average. The other 8 are for bursts.
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 17
        max-wait-duration: 50ms
