spring:
  datasource:
    hikari:
      # Logs the stack that took a connection which is not back in time. It does not take the connection back.
      # Milliseconds, and longer than your longest transaction. It is off by default, and under 2000.
      leak-detection-threshold: 5000
