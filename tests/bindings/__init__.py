"""The Python, Node and C bindings, built from this checkout."""
