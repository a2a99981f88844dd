"""Back ends that call a provider's API."""
