{{ config(materialized='ephemeral') }}
select customer_id, amount from {{ ref('raw_orders') }} where status = 'paid'
