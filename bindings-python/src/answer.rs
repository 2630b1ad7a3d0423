//! Answers as plain Python values, in the shape of their JSON.
//!
//! Most of an answer is the same few names and words. A general converter makes and hashes each of them anew, which
//! takes longer than the route does, so this one keeps them.

use std::cell::Cell;
use std::fmt::Display;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use serde::ser::{self, Impossible, Serialize, Serializer};

const SLOTS: usize = 1 << 10;
const MAX_KEPT_BYTES: usize = 24;

/// Each string has one slot, until another takes it.
type Slots<Text> = Vec<Option<(Text, Py<PyString>)>>;

#[derive(Default)]
struct Kept {
    /// The names of fields, by their address.
    names: Slots<&'static str>,
    /// Short values, by their hash.
    words: Slots<Box<str>>,
}

thread_local! {
    static KEPT: Cell<Kept> = Cell::default();
}

pub(crate) fn to_python<'py>(py: Python<'py>, answer: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    // Taken and not borrowed, since a collection of garbage may run code that calls here again.
    let mut writer = Writer { py, kept: KEPT.take() };
    writer.kept.names.resize_with(SLOTS, || None);
    writer.kept.words.resize_with(SLOTS, || None);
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
}

impl<'py> Writer<'py> {
    fn name(&mut self, name: &'static str) -> &Py<PyString> {
        let slot = &mut self.kept.names[name.as_ptr().addr() % SLOTS];
        slot.take_if(|(kept, _)| !std::ptr::eq(*kept, name));
        &slot.get_or_insert_with(|| (name, PyString::new(self.py, name).unbind())).1
    }

    fn text(&mut self, text: &str) -> Bound<'py, PyString> {
        if text.len() > MAX_KEPT_BYTES {
            return PyString::new(self.py, text);
        }
        let hash = text.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(33) ^ usize::from(byte));
        let slot = &mut self.kept.words[hash % SLOTS];
        slot.take_if(|(kept, _)| **kept != *text);
        slot.get_or_insert_with(|| (text.into(), PyString::new(self.py, text).unbind())).1.bind(self.py).clone()
    }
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
    type SerializeSeq = List<'a, 'py>;
    type SerializeTuple = List<'a, 'py>;
    type SerializeTupleStruct = Impossible<Self::Ok, Failure>;
    type SerializeTupleVariant = Impossible<Self::Ok, Failure>;
    type SerializeMap = Dict<'a, 'py>;
    type SerializeStruct = Dict<'a, 'py>;
    type SerializeStructVariant = Impossible<Self::Ok, Failure>;

    scalars!(
        serialize_bool: bool, serialize_char: char, serialize_bytes: &[u8], serialize_f32: f32, serialize_f64: f64,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64
    );

    fn serialize_str(self, text: &str) -> Written<'py> {
        Ok(self.text(text).into_any())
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
        self.serialize_str(variant)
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

    fn serialize_seq(self, _: Option<usize>) -> Result<List<'a, 'py>, Failure> {
        Ok(List { items: PyList::empty(self.py), writer: self })
    }

    fn serialize_tuple(self, _: usize) -> Result<List<'a, 'py>, Failure> {
        self.serialize_seq(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Dict<'a, 'py>, Failure> {
        Ok(Dict { entries: PyDict::new(self.py), key: None, writer: self })
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Dict<'a, 'py>, Failure> {
        self.serialize_map(None)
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

struct List<'a, 'py> {
    writer: &'a mut Writer<'py>,
    items: Bound<'py, PyList>,
}

impl<'py> ser::SerializeSeq for List<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Failure> {
        Ok(self.items.append(value.serialize(&mut *self.writer)?)?)
    }

    fn end(self) -> Written<'py> {
        Ok(self.items.into_any())
    }
}

impl<'py> ser::SerializeTuple for List<'_, 'py> {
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

impl<'py> ser::SerializeStruct for Dict<'_, 'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failure;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, name: &'static str, value: &T) -> Result<(), Failure> {
        let value = value.serialize(&mut *self.writer)?;
        Ok(self.entries.set_item(self.writer.name(name), value)?)
    }

    fn end(self) -> Written<'py> {
        ser::SerializeMap::end(self)
    }
}
