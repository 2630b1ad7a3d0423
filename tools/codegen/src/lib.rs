//! tierwise-codegen.
