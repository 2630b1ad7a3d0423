//! Python values as JSON values, with the wire's types and limits: a bool is no number, and a string is no list.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use serde_json::{Map, Number, Value};
use tierwise::internal::{MAX_REQUEST_BYTES, OPERATIONS, too_large};
use tierwise_store::embed::{MAX_DEPTH, Unfit};

use crate::raise;

/// The fields of a request, and their size as compact JSON.
pub(crate) struct Fields {
    pub map: Map<String, Value>,
    pub bytes: usize,
}

impl Fields {
    pub(crate) fn of(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let mut fields = Self { map: Map::new(), bytes: "{".len() };
        for (name, value) in keywords.into_iter().flatten() {
            fields.add(&text(name.cast()?)?, &value)?;
        }
        Ok(fields)
    }

    /// The arguments of an operation's method. `op` counts toward their size, as it does on the wire.
    pub(crate) fn of_call(op: &str, values: &Bound<'_, PyTuple>, keywords: &Bound<'_, PyDict>) -> PyResult<Self> {
        let names = OPERATIONS.iter().find(|operation| operation.name == op).map_or(&[][..], |it| it.positional);
        if values.len() > names.len() {
            let (most, given) = (names.len(), values.len());
            return Err(PyTypeError::new_err(format!(
                "{op}() takes {most} positional argument(s), but {given} were given"
            )));
        }
        let mut fields = Self::of(Some(keywords))?;
        fields.bytes += r#""op":"","#.len() + op.len();
        for (&name, value) in names.iter().zip(values.iter_borrowed()) {
            if fields.map.contains_key(name) {
                return Err(PyTypeError::new_err(format!("{op}() got multiple values for argument '{name}'")));
            }
            fields.add(name, &value)?;
        }
        if fields.bytes > MAX_REQUEST_BYTES { Err(raise(too_large())) } else { Ok(fields) }
    }

    pub(crate) fn add(&mut self, field: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut reader = Reader { field, bytes: &mut self.bytes };
        reader.count(quoted_len(field) + ":,".len())?;
        self.map.insert(field.to_owned(), reader.value(value, 1)?);
        Ok(())
    }
}

/// Reads one field. It counts as it goes, so a list that holds the same list many times over is refused early.
struct Reader<'a> {
    field: &'a str,
    bytes: &'a mut usize,
}

impl Reader<'_> {
    fn refuse(&self, unfit: Unfit<'_>) -> PyErr {
        raise(unfit.in_field(self.field))
    }

    fn count(&mut self, bytes: usize) -> PyResult<()> {
        *self.bytes += bytes;
        if *self.bytes > MAX_REQUEST_BYTES { Err(self.refuse(Unfit::TooLarge)) } else { Ok(()) }
    }

    /// `depth` is the number of objects and lists around the value.
    fn value(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
        if let Ok(string) = value.cast::<PyString>() {
            self.string(string).map(Value::String)
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            self.object(dict.len(), dict.iter().map(Ok), depth + 1)
        } else if value.is_none() {
            self.literal(Value::Null)
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.literal(flag.is_true().into())
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            match number(value) {
                Some(number) => self.literal(number.into()),
                None => self.pass_over(Unfit::NotFinite, depth),
            }
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            self.list(value, depth + 1)
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            self.mapping(mapping, depth + 1)
        } else if let Some(path) = path(value)? {
            self.string(&path).map(Value::String)
        } else if let Some(fields) = model_fields(value)? {
            self.mapping(fields.as_mapping(), depth + 1)
        } else {
            self.pass_over(Unfit::Type(&value.get_type().name()?.to_string_lossy()), depth)
        }
    }

    fn pass_over(&mut self, unfit: Unfit<'_>, depth: usize) -> PyResult<Value> {
        let is_lenient = depth > 1 && Unfit::LENIENT_FIELDS.contains(&self.field);
        if is_lenient { self.literal(Value::Object(Map::new())) } else { Err(self.refuse(unfit)) }
    }

    fn literal(&mut self, value: Value) -> PyResult<Value> {
        self.count(value.to_string().len())?;
        Ok(value)
    }

    fn string(&mut self, string: &Bound<'_, PyString>) -> PyResult<String> {
        if string.code_point_len()? > MAX_REQUEST_BYTES {
            return Err(self.refuse(Unfit::TooLarge));
        }
        let text = text(string)?;
        self.count(quoted_len(&text))?;
        Ok(text.into_owned())
    }

    /// Counts the brackets and commas of a list or an object.
    fn open(&mut self, items: usize, depth: usize) -> PyResult<()> {
        if depth > MAX_DEPTH { Err(self.refuse(Unfit::TooDeep)) } else { self.count(items.max(1) + 1) }
    }

    fn list(&mut self, list: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
        let length = list.len()?;
        self.open(length, depth)?;
        let mut items = Vec::with_capacity(length);
        for item in list.try_iter()? {
            items.push(self.value(&item?, depth)?);
        }
        Ok(Value::Array(items))
    }

    fn mapping(&mut self, mapping: &Bound<'_, PyMapping>, depth: usize) -> PyResult<Value> {
        self.object(mapping.len()?, mapping.items()?.iter().map(|entry| entry.extract()), depth)
    }

    fn object<'py>(
        &mut self,
        length: usize,
        entries: impl Iterator<Item = PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)>>,
        depth: usize,
    ) -> PyResult<Value> {
        self.open(length, depth)?;
        let mut object = Map::new();
        for entry in entries {
            let (key, value) = entry?;
            let Ok(key) = key.cast::<PyString>() else {
                self.pass_over(Unfit::Type(&format!("{} key", key.get_type().name()?)), depth)?;
                continue;
            };
            self.count(":".len())?;
            object.insert(self.string(key)?, self.value(&value, depth)?);
        }
        Ok(Value::Object(object))
    }
}

/// An integer past 64 bits becomes a float, as it does in JSON text.
fn number(value: &Bound<'_, PyAny>) -> Option<Number> {
    let whole = || value.extract::<u64>().map(Number::from).or_else(|_| value.extract::<i64>().map(Number::from)).ok();
    value.is_instance_of::<PyInt>().then(whole).flatten().or_else(|| Number::from_f64(value.extract().ok()?))
}

fn path<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyString>>> {
    let Some(method) = value.getattr_opt(intern!(value.py(), "__fspath__"))? else { return Ok(None) };
    Ok(method.call0()?.cast_into().ok())
}

/// The fields of a pydantic model, as the SDKs' responses and content blocks are.
fn model_fields<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyDict>>> {
    let Some(method) = value.getattr_opt(intern!(value.py(), "model_dump"))? else { return Ok(None) };
    Ok(method.call((), Some(&[("mode", "json")].into_py_dict(value.py())?))?.cast_into().ok())
}

/// The only value, if that is a string of fewer characters than this.
pub(crate) fn lone_text(values: &Bound<'_, PyTuple>, limit: usize) -> Option<String> {
    let value = values.get_borrowed_item(0).ok().filter(|_| values.len() == 1)?;
    let string = value.cast::<PyString>().ok()?;
    if string.code_point_len().ok()? < limit { text(&string).ok().map(Cow::into_owned) } else { None }
}

/// A lone surrogate becomes one U+FFFD, and two that make a pair become their character, as on the wire.
fn text<'a>(string: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    string.to_cow().or_else(|_| {
        let units = string.call_method1("encode", ("utf-16-le", "surrogatepass"))?;
        Ok(Cow::Owned(units.call_method1("decode", ("utf-16-le", "replace"))?.extract()?))
    })
}

/// The length of the text as a JSON string.
fn quoted_len(text: &str) -> usize {
    // With no branch and a sum that fits a byte, the compiler counts a whole chunk at once.
    let added_by = |&byte: &u8| {
        let is_short = u8::from(byte.wrapping_sub(0x08) < 6) & u8::from(byte != 0x0b);
        u8::from(byte == b'"') + u8::from(byte == b'\\') + 5 * u8::from(byte < 0x20) - 4 * is_short
    };
    let added = |chunk: &[u8]| usize::from(chunk.iter().map(added_by).sum::<u8>());
    let (chunks, rest) = text.as_bytes().as_chunks::<32>();
    chunks.iter().map(|chunk| added(chunk)).sum::<usize>() + added(rest) + text.len() + 2
}

/// JSON text from a `str` or `bytes` as it is, or from a mapping that was parsed already.
pub(crate) fn json_text<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, [u8]>> {
    if let Ok(bytes) = value.cast::<PyBytes>() {
        Ok(bytes.as_bytes().into())
    } else if let Ok(string) = value.cast::<PyString>() {
        Ok(text(string)?.into_owned().into_bytes().into())
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        let dict = PyDict::from_sequence(mapping.items()?.as_any())?;
        Ok(Value::Object(Fields::of(Some(&dict))?.map).to_string().into_bytes().into())
    } else {
        Err(PyTypeError::new_err(format!("expected str, bytes or a mapping, not {}", value.get_type().name()?)))
    }
}
