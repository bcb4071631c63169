# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
# Put @Bulkhead(name = "file-scan") on that tool's method, and the same for the other two.
resilience4j:
  bulkhead:
    instances:
      database-lookup:
        max-concurrent-calls: 16
        max-wait-duration: 250ms
      file-scan:
        max-concurrent-calls: 4
        max-wait-duration: 250ms
      crm-lookup:
        max-concurrent-calls: 24
        max-wait-duration: 250ms
