# The alerts and the dashboard find the service by the name of its job.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: "{{name}}"
    static_configs:
      - targets: ["127.0.0.1:9080"] # the admin port of each replica
