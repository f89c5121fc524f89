# Scrapes one server, and evaluates the alert rules beside this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alert-rules.yml]
scrape_configs:
  - job_name: graph-lineage
    static_configs:
      - targets: ["127.0.0.1:5000"]
    # For a server with keys:
    # authorization: {credentials_file: /etc/prometheus/graph-lineage-read-key}
