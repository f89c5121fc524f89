# For Grafana's provisioning/datasources folder. Grafana fills in the variable from its environment.
apiVersion: 1
datasources:
  - name: graph-lineage
    type: yesoreyeram-infinity-datasource
    url: http://127.0.0.1:5000
    jsonData:
      auth_method: bearerToken
      allowedHosts: [http://127.0.0.1:5000]
    secureJsonData:
      bearerToken: $GRAPH_LINEAGE_API_KEY
  - name: Prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
