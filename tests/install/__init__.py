"""Each way to install, run for real outside the checkout."""
