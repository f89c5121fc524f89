name: shop
version: "1.0"
profile: shop

on-run-start:
  - create schema if not exists crm
  - create table if not exists crm.crm_people (id integer, name varchar, email varchar, updated_at timestamp)

flags:
  send_anonymous_usage_stats: false
