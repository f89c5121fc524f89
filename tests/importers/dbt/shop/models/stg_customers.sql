select id as customer_id, name, lower(email) as email from {{ source('crm', 'people') }}
