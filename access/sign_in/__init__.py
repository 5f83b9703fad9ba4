"""Signing in, with a password or through an OpenID Connect provider."""
