//! `tierwise._native`. The package adds methods to `Router` and `Session` for the entries of `OPERATIONS`.

mod answer;
mod convert;
mod session;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use tierwise::internal::encode;
use tierwise_store::embed::{self, Embedded};

use crate::answer::to_python;
use crate::convert::{Fields, json_text, lone_text};

/// A smaller request is answered in well under a millisecond, and taking the GIL back from another thread can take five.
const RELEASE_GIL_FROM_BYTES: usize = 16 << 10;

pyo3::import_exception!(tierwise, TierwiseError);

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn raise(error: tierwise::Error) -> PyErr {
    TierwiseError::new_err((error.code().as_str(), error.message().to_owned()))
}

fn plain(py: Python<'_>, value: serde_json::Result<serde_json::Value>) -> PyResult<Bound<'_, PyAny>> {
    let value = value.map_err(|error| raise(tierwise::Error::new(tierwise::ErrorCode::Internal, error.to_string())))?;
    to_python(py, &value)
}

fn run_sized<T: Send>(py: Python<'_>, bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    if bytes < RELEASE_GIL_FROM_BYTES { work() } else { py.detach(work) }
}

/// Routes prompts. It is immutable, can be shared by threads, and reads no file.
///
/// The options are `preset`, `config` (a mapping in the shape of the TOML file, or TOML text) and `agents`.
#[pyclass(frozen, subclass, module = "tierwise")]
struct Router(Embedded);

#[pymethods]
impl Router {
    #[new]
    #[pyo3(signature = (**options), text_signature = "(*, preset=None, config=None, agents=None)")]
    fn new(options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        Embedded::new(Fields::of(options)?.map).map(Self).map_err(raise)
    }

    /// The router that the program would use in `cwd`: the user's and the project's files, variables and agents.
    #[staticmethod]
    #[pyo3(signature = (cwd = None, **options))]
    #[pyo3(text_signature = "(cwd=None, *, config_file=None, preset=None, config=None, agents=None)")]
    fn load(py: Python<'_>, cwd: Option<&Bound<'_, PyAny>>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let mut options = Fields::of(options)?;
        cwd.map(|cwd| options.add("cwd", cwd)).transpose()?;
        py.detach(|| Embedded::load(options.map)).map(Self).map_err(raise)
    }

    /// What `load` left out of the configuration, and why.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// The configuration in force, in the shape of the TOML file. It is a copy.
    #[getter]
    fn config<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, serde_json::to_value(self.0.router().config()))
    }

    fn __repr__(&self) -> String {
        let (config, agents) = (self.0.router().config(), self.0.router().agents().agents().len());
        format!("<tierwise.Router preset='{}' mode='{}' agents={agents}>", config.preset, config.mode)
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyAny>)> {
        Ok((PyTuple::empty(py), plain(py, serde_json::to_value(self.0.options()))?))
    }

    /// Runs an operation by its name.
    #[pyo3(signature = (op, **fields))]
    fn call<'py>(&self, op: &Bound<'py, PyAny>, fields: Option<&Bound<'py, PyDict>>) -> PyResult<Bound<'py, PyAny>> {
        let mut request = Fields::of(fields)?;
        request.add("op", op)?;
        let answer = run_sized(op.py(), request.bytes, || self.0.call(request.map)).map_err(raise)?;
        to_python(op.py(), &answer)
    }

    #[pyo3(name = "_call", signature = (op, values, fields, /))]
    fn call_method<'py>(
        &self,
        op: &str,
        values: &Bound<'py, PyTuple>,
        fields: &Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        // A short prompt by itself is a request already, so it need not become JSON values first.
        if op == "route"
            && fields.is_empty()
            && let Some(prompt) = lone_text(values, RELEASE_GIL_FROM_BYTES)
        {
            return to_python(values.py(), &self.0.route(prompt).map_err(raise)?);
        }
        let Fields { map, bytes } = Fields::of_call(op, values, fields)?;
        to_python(values.py(), &run_sized(values.py(), bytes, || self.0.run(op, map)).map_err(raise)?)
    }

    /// Answers a JSON request with one line of JSON, as `tierwise pipe` does. An error is an answer too.
    fn call_json(&self, request: &Bound<'_, PyAny>) -> PyResult<String> {
        let text = json_text(request)?;
        Ok(run_sized(request.py(), text.len(), || encode(&self.0.call_json(&text))))
    }
}

/// Answers a command hook's payload with the JSON text to print.
#[pyfunction]
#[pyo3(signature = (payload, **options))]
#[pyo3(text_signature = "(payload, *, features=None, config_file=None, preset=None, config=None)")]
fn hook(payload: &Bound<'_, PyAny>, options: Option<&Bound<'_, PyDict>>) -> PyResult<String> {
    let (py, options) = (payload.py(), Fields::of(options)?.map);
    match json_text(payload) {
        Ok(text) => py.detach(|| embed::hook(&text, options)).map_err(raise),
        Err(unfit) if unfit.is_instance_of::<TierwiseError>(py) => {
            let event = payload.get_item("hook_event_name").and_then(|event| event.extract::<String>()).ok();
            embed::hook_unfit(event.as_deref(), &unfit.value(py).to_string(), options).map_err(raise)
        }
        Err(other) => Err(other),
    }
}

/// Runs a whole command hook, from the process's standard input to its standard output.
#[pyfunction]
#[pyo3(signature = (**options), text_signature = "(*, features=None, config_file=None, preset=None, config=None)")]
fn run_hook(py: Python<'_>, options: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
    let options = Fields::of(options)?;
    py.detach(|| embed::run_hook(options.map)).map_err(raise)
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use tierwise::internal::OPERATIONS;

    #[pymodule_export]
    use super::{Router, hook, run_hook, session::PySession};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let operations = OPERATIONS.iter().map(|operation| (operation.name, operation.summary, operation.positional));
        module.add("OPERATIONS", operations.collect::<Vec<_>>())?;
        let help = super::plain(module.py(), serde_json::from_str(include_str!("help.json")))?;
        module.add("_HELP", help)?;
        module.add("VERSION", tierwise::VERSION)
    }
}
