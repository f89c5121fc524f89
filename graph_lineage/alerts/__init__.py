"""Alerts: finds the changes that a rule asks for, queues them in the journal's database, and posts them."""
