//! tierwise-python.
