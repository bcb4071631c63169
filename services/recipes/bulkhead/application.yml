# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 40 # This replica's share of what payment can work on at once.
        max-wait-duration: 75ms
