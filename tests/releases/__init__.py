"""Today's build keeps the promise of every release. docs/releases.md has the method."""
