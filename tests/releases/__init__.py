"""Today's build keeps the promises of every release. docs/releases.md has the method."""
