//! `tierwise.Session`. The package adds its operations, and calls the judges.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use tierwise_store::embed::{self, EmbeddedSession};

use crate::answer::to_python;
use crate::convert::Fields;
use crate::{Router, raise, run_sized};

/// One conversation. It keeps the state, the last reply and the clock. `Router.session` makes one.
#[pyclass(frozen, dict, name = "Session", module = "tierwise")]
pub(crate) struct PySession {
    inner: Mutex<EmbeddedSession>,
    router: Py<Router>,
    /// The id under which it is stored, if it is.
    #[pyo3(get)]
    id: Option<String>,
    cwd: Option<serde_json::Value>,
}

#[pymethods]
impl PySession {
    #[new]
    #[pyo3(signature = (router, **options))]
    fn new(router: Py<Router>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let options = Fields::of(options)?.map;
        let id = options.get("id").and_then(|id| id.as_str()).map(str::to_owned);
        let cwd = options.get("cwd").cloned();
        let inner = router.get().0.session(options).map_err(raise)?.into();
        Ok(Self { inner, router, id, cwd })
    }

    /// The state that the last call left.
    #[getter]
    fn state(&self) -> String {
        self.lock().state().to_string()
    }

    /// Trouble with files, and why judges have failed. Routing goes on without them.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.lock().warnings()
    }

    #[pyo3(name = "_call", signature = (op, values, fields, judge_api = None, /))]
    fn call<'py>(
        &self,
        op: &str,
        values: &Bound<'py, PyTuple>,
        fields: &Bound<'py, PyDict>,
        judge_api: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, Fields { map, bytes }) = (fields.py(), Fields::of_call(op, values, fields)?);
        let work = || self.lock().call(op, map, judge_api);
        // A stored session waits for the disk.
        let reply = if self.id.is_some() { py.detach(work) } else { run_sized(py, bytes, work) };
        to_python(py, &reply.map_err(raise)?)
    }

    #[staticmethod]
    #[pyo3(name = "_reply_text")]
    fn reply_text(reply: &Bound<'_, PyAny>) -> PyResult<String> {
        let mut fields = Fields::of(None)?;
        fields.add("response", reply)?;
        embed::reply_text(fields.map.remove("response")).map_err(raise)
    }

    #[pyo3(name = "_judge_failed")]
    fn judge_failed(&self, problem: &str) {
        self.lock().judge_failed(problem);
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<tierwise.Session id={}>", self.id.as_deref().into_pyobject(py)?.repr()?))
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        let options = PyDict::new(py);
        options.set_item("id", &self.id)?;
        options.set_item("cwd", to_python(py, &self.cwd)?)?;
        options.set_item("state", self.id.is_none().then(|| self.state()))?;
        Ok((PyTuple::new(py, [&self.router])?, options))
    }

    /// With this the collector also follows `__dict__`, whose judge is often a method of the session's holder.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.router)
    }
}

impl PySession {
    /// No Python code runs while this is held, so it cannot deadlock with the GIL.
    fn lock(&self) -> MutexGuard<'_, EmbeddedSession> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
