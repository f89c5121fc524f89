"""Who may ask for what: API keys, scopes, and the checks that keep other origins out."""
