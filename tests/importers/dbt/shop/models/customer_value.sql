{{ config(materialized='table', alias='customers') }}
select customer_id, c.email, sum(o.amount) as spent
from {{ ref('stg_customers') }} c
join {{ ref('paid_orders') }} o using (customer_id)
group by 1, 2
