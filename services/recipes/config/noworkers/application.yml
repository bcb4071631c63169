# Needs resilience4j-spring-boot4 and spring-boot-starter-aspectj.
# Put @Bulkhead(name = "payment") on the checkout method, so that a refusal comes before the first
# database write. Shed.java, in the recipe shed, turns the refusal into a 503.
spring:
  threads:
    virtual:
      enabled: true # Tomcat's 200 workers then do not apply.
  http:
    clients:
      read-timeout: 12s
      imperative:
        factory: jdk # Apache's client would allow only 5 connections to payment.
resilience4j:
  bulkhead:
    instances:
      payment:
        max-concurrent-calls: 220
        max-wait-duration: 75ms
