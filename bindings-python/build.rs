//! Passes the linker flags that an extension module needs.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
