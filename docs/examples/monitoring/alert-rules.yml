# Prometheus alert rules for the server's health. docs/operations.md says what to do about each.
# They expect the scrape job to be named graph-lineage. A server with a --role reports 0 for the work that it
# leaves to others, so the rules on accepting, answering and projecting ask whether any server does it.
groups:
  - name: graph-lineage
    rules:
      - alert: LineageServerDown
        expr: up{job="graph-lineage"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The server cannot be scraped."}
      - alert: LineageNotAccepting
        expr: max by (job) (graph_lineage_accepting) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No server accepts events, and producers are dropping them."}
      - alert: LineageEventsRefused
        expr: increase(graph_lineage_events_refused_total{reason="unavailable"}[5m]) > 0
        labels: {severity: critical}
        annotations: {summary: "Events were refused with 503."}
      - alert: LineageBadEvents
        expr: increase(graph_lineage_events_refused_total{reason!="unavailable"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A producer keeps sending events that are refused."}
      - alert: LineageGraphNotReady
        expr: max by (job) (graph_lineage_graph_ready) == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "No server answers in full. Its /readyz says why."}
      - alert: LineageNoProjector
        expr: max by (job) (graph_lineage_projecting) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "No server writes the graph."}
      - alert: LineageBacklogOld
        expr: graph_lineage_backlog_age_seconds > 300
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Events have waited over five minutes for the graph."}
      - alert: LineageEventsSetAside
        expr: graph_lineage_set_aside_events > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Events could not be projected. See set-aside list."}
      - alert: LineageDiskFilling
        expr: predict_linear(graph_lineage_disk_free_bytes[6h], 86400) < 64 * 2^20
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "At this rate the journal's disk is full within a day."}
      - alert: LineageWebhookSlow
        expr: >-
          histogram_quantile(0.99,
            sum by (job, instance, le) (rate(graph_lineage_request_seconds_bucket{route="webhook"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The webhook takes over a second, and producers give up after a few."}
      - alert: LineageAlertReceiverFailing
        expr: graph_lineage_alert_receivers_failing > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A receiver does not take its alerts. See alerts list."}
      - alert: LineageAlertSearchStalled
        expr: graph_lineage_alert_search_age_seconds > 900
        labels: {severity: warning}
        annotations: {summary: "Changes have not been searched for alerts in 15 minutes."}
      - alert: LineageAlertsDropped
        expr: increase(graph_lineage_alerts_dropped_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "Alerts were given up after a week."}
