# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
# Tomcat has no limit on the wait for a worker. Use virtual threads, and put
# @Bulkhead(name = "api") on the controllers. Shed.java, in the recipe shed, answers 503.
server:
  tomcat:
    max-connections: 45
    accept-count: 5 # The listen backlog.
spring:
  threads:
    virtual:
      enabled: true
resilience4j:
  bulkhead:
    instances:
      api:
        max-concurrent-calls: 10
        max-wait-duration: 100ms
