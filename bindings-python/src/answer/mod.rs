//! Answers as plain Python values, in the shape of their JSON.
//!
//! Most of an answer is the same few dicts and words. A general converter makes and hashes each of them anew, which
//! takes longer than the route does, so this one keeps them.

mod kept;

use std::cell::Cell;
use std::fmt::Display;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::ser::{self, Impossible, Serialize, Serializer};

use self::kept::{Field, Kept};

/// About as many fields as a decision has open at once.
const USUAL_FIELDS: usize = 40;

thread_local! {
    static KEPT: Cell<Kept> = Cell::default();
}

pub(crate) fn to_python<'py>(py: Python<'py>, answer: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    // Taken and not borrowed, since a collection of garbage may run code that calls here again.
    let mut writer = Writer { py, kept: KEPT.take(), open: Vec::with_capacity(USUAL_FIELDS) };
    let value = answer.serialize(&mut writer);
    KEPT.set(writer.kept);
    value.map_err(|Failure(error)| *error)
}

#[derive(Debug)]
struct Failure(Box<PyErr>);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(Box::new(error))
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        PyValueError::new_err(message.to_string()).into()
    }
}

type Written<'py> = Result<Bound<'py, PyAny>, Failure>;

struct Writer<'py> {
    py: Python<'py>,
    kept: Kept,
    /// The fields and items so far of every struct and list that has not ended, the innermost last.
    open: Vec<Field<'py>>,
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Written<'py> {
            Ok(value.into_bound_py_any(self.py)?)
        }
    )*};
}

impl<'a, 'py> Serializer for &'a mut Writer<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;
    type SerializeSeq = Compound<'a, 'py>;
    type SerializeTuple = Compound<'a, 'py>;
    type SerializeTupleStruct = Impossible<Self::Ok, Failure>;
    type SerializeTupleVariant = Impossible<Self::Ok, Failure>;
    type SerializeMap = Dict<'a, 'py>;
    type SerializeStruct = Compound<'a, 'py>;
    type SerializeStructVariant = Impossible<Self::Ok, Failure>;

    scalars!(
        serialize_bool: bool, serialize_char: char, serialize_bytes: &[u8], serialize_f32: f32, serialize_f64: f64,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64
    );

    fn serialize_str(self, text: &str) -> Written<'py> {
        Ok(self.kept.text(self.py, text).into_any())
    }

    fn serialize_unit(self) -> Written<'py> {
        Ok(self.py.None().into_bound(self.py))
    }

    fn serialize_none(self) -> Written<'py> {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written<'py> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written<'py> {
        Ok(self.kept.fixed(self.py, variant).into_any())
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Written<'py> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: ?Sized + Serialize>(self, _: &'static str, value: &T) -> Written<'py> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Written<'py>
    where
        T: ?Sized + Serialize,
    {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a, 'py>, Failure> {
        Ok(Compound { start: self.open.len(), writer: self })
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a, 'py>, Failure> {
        self.serialize_seq(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Dict<'a, 'py>, Failure> {
        Ok(Dict { entries: PyDict::new(self.py), key: None, writer: self })
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'a, 'py>, Failure> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Refused<'py> {
        refuse(name)
    }

    fn serialize_tuple_variant(self, name: &'static str, _: u32, _: &'static str, _: usize) -> Refused<'py> {
        refuse(name)
    }

    fn serialize_struct_variant(self, name: &'static str, _: u32, _: &'static str, _: usize) -> Refused<'py> {
        refuse(name)
    }
}

type Refused<'py> = Result<Impossible<Bound<'py, PyAny>, Failure>, Failure>;

/// The wire names every field, and tags its variants inside.
fn refuse<'py>(name: &str) -> Refused<'py> {
    Err(ser::Error::custom(format_args!("{name} has no shape on the wire")))
}

/// A struct or a list, whose parts wait in the writer until it ends.
struct Compound<'a, 'py> {
    writer: &'a mut Writer<'py>,
    start: usize,
}

impl<'py> ser::SerializeStruct for Compound<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    #[inline]
    fn serialize_field<T: ?Sized + Serialize>(&mut self, name: &'static str, value: &T) -> Result<(), Failure> {
        let value = value.serialize(&mut *self.writer)?;
        self.writer.open.push((name, value));
        Ok(())
    }

    fn end(self) -> Written<'py> {
        let Writer { py, kept, open } = self.writer;
        Ok(kept.dict(*py, open.drain(self.start..))?.into_any())
    }
}

impl<'py> ser::SerializeSeq for Compound<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Failure> {
        ser::SerializeStruct::serialize_field(self, "", value)
    }

    fn end(self) -> Written<'py> {
        Ok(PyList::new(self.writer.py, self.writer.open.drain(self.start..).map(|(_, item)| item))?.into_any())
    }
}

impl<'py> ser::SerializeTuple for Compound<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Failure> {
        ser::SerializeSeq::serialize_element(self, value)
    }

    fn end(self) -> Written<'py> {
        ser::SerializeSeq::end(self)
    }
}

struct Dict<'a, 'py> {
    writer: &'a mut Writer<'py>,
    entries: Bound<'py, PyDict>,
    /// The key whose value comes next.
    key: Option<Bound<'py, PyAny>>,
}

impl<'py> ser::SerializeMap for Dict<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), Failure> {
        self.key = Some(key.serialize(&mut *self.writer)?);
        Ok(())
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Failure> {
        Ok(self.entries.set_item(self.key.take(), value.serialize(&mut *self.writer)?)?)
    }

    fn end(self) -> Written<'py> {
        Ok(self.entries.into_any())
    }
}
