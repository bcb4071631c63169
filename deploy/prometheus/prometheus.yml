# Exemplars also need the flag --enable-feature=exemplar-storage.
global:
  # A variant lasts about twelve seconds.
  scrape_interval: 1s
  scrape_timeout: 1s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # lab lists itself, the live services and those of a lab run, labelled by stack and service.
  - job_name: headroom
    http_sd_configs:
      - url: http://lab:8090/targets
        # This is also how soon Prometheus tries again if it was up before lab.
        refresh_interval: 2s

  - job_name: postgres
    static_configs:
      - targets: ["postgres-exporter:9187"]
    metric_relabel_configs:
      # Leaves out the figures of the exporter's own process.
      - source_labels: [__name__]
        regex: headroom_pg_.+|pg_up|pg_exporter_.+
        action: keep
