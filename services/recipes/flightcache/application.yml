# FlightCache's timeout frees the callers, but leaves the loader's call open. The client's timeouts end it.
spring:
  http:
    clients:
      connect-timeout: 1s
      read-timeout: 2s
