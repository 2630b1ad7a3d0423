"""Tierwise inside other people's programs: the SDKs, LiteLLM's proxy and the bundlers."""
