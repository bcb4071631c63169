# Depend on spring-boot-starter-flyway. With flyway-core alone, Boot 4 runs no migration.
spring:
  flyway:
    # Do not set lock_timeout in init-sqls: it would cover CREATE INDEX CONCURRENTLY too.
    postgresql:
      # Otherwise CREATE INDEX CONCURRENTLY waits for ever for Flyway's own transaction.
      # Flyway's lock then belongs to a session, so connect to PostgreSQL itself, not to PgBouncer.
      transactional-lock: false
migration:
  attempts: 60
  pause: 1s # Several times the lock timeout, so that the queue drains.
