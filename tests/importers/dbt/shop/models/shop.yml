version: 2

sources:
  - name: crm
    meta: {owner: sales-ops}
    tables:
      - name: people
        identifier: crm_people
        description: Everyone in the CRM.
        columns:
          - name: id
            tests: [unique]
          - name: email
            description: As they typed it.
            tags: [pii]

groups:
  - name: finance
    owner: {name: Finance, email: finance@example.com}

models:
  - name: stg_customers
    config:
      grants: {select: [support]}
    columns:
      - name: email
        meta: {pii: true}
  - name: customer_value
    description: What each customer has spent.
    config:
      group: finance
      tags: [daily]
      meta: {owner: analytics, tier: 1}
    columns:
      - name: customer_id
        tests:
          - not_null
          - relationships: {to: "ref('stg_customers')", field: customer_id}
      - name: spent
        description: Paid orders only.
  - name: best_customers
    config:
      grants: {select: [marketing]}

exposures:
  - name: weekly_revenue
    label: Weekly revenue
    type: dashboard
    url: https://bi.example.com/dashboards/7
    maturity: high
    description: Shown on Mondays.
    owner: {name: Growth, email: growth@example.com}
    depends_on: ["ref('best_customers')"]
