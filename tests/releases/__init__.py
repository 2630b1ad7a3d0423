"""Today's build keeps the promise of every release. docs/contributing/releases.md has the method."""
