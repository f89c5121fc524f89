select * from {{ ref('customer_value') }} where spent < 0
