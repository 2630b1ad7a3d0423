"""The plugin in the real Claude Code. The tests assert on the requests that the mock API receives."""
