"""The JSON API. Its routes only translate: every rule is in the services and selectors that the pages use."""
