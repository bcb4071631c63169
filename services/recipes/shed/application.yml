# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
spring:
  threads:
    virtual:
      enabled: true # Otherwise requests can queue for a Tomcat thread before they reach the bulkhead.
resilience4j:
  bulkhead:
    instances:
      api:
        max-concurrent-calls: 100
        max-wait-duration: 75ms
