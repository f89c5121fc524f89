# Tests for the project in docs/examples/dbt. Two customers share a country, and one order is under 10.
version: 2
models:
  - name: stg_orders
    columns:
      - name: order_id
        data_tests: [unique]
      - name: amount
        data_tests:
          - accepted_values:
              arguments: {values: [12.5, 43.0], quote: false}
              config: {severity: warn}
  - name: stg_customers
    columns:
      - name: country
        data_tests: [not_null, unique]
