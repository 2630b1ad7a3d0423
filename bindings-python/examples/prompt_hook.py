"""A whole `UserPromptSubmit` hook: it suggests a model to the user, and tells Claude when to delegate."""

import tierwise

tierwise.run_hook(features=["advice", "delegation"])
