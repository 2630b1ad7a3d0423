//! Enums that are spelt as one word on the wire, in files and on the command line.

/// A word that names no value of the enum that it was parsed as.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown value {found:?}, expected one of {}", .expected.join(", "))]
pub struct UnknownWord {
    found: String,
    expected: &'static [&'static str],
}

impl UnknownWord {
    pub(crate) fn new(found: &str, expected: &'static [&'static str]) -> Self {
        Self { found: found.chars().take(40).collect(), expected }
    }
}

/// Defines an enum, ordered as declared, with its words. Parsing ignores letter case.
macro_rules! word_enum {
    (
        $(#[doc = $doc:literal])+
        $(#[derive($($derive:ident),+)])?
        $(#[non_exhaustive $($never:lifetime)?])?
        $vis:vis enum $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[doc = $doc])+
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash $($(, $derive)+)?)]
        $(#[non_exhaustive $($never)?])?
        $vis enum $name { $($(#[$meta])* $variant,)+ }

        impl $name {
            /// Every value, in order.
            $vis const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word for this value.
            $vis const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::base::UnknownWord;

            fn from_str(word: &str) -> ::std::result::Result<Self, $crate::base::UnknownWord> {
                let found = Self::ALL.iter().find(|value| value.as_str().eq_ignore_ascii_case(word.trim()));
                found.copied().ok_or_else(|| $crate::base::UnknownWord::new(word, &[$($word),+]))
            }
        }

        impl ::serde::Serialize for $name {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> ::std::result::Result<S::Ok, S::Error> {
                serializer.serialize_unit_variant(stringify!($name), *self as u32, self.as_str())
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> ::std::result::Result<Self, D::Error> {
                <String as ::serde::Deserialize>::deserialize(deserializer)?.parse().map_err(::serde::de::Error::custom)
            }
        }

        #[cfg(feature = "schema")]
        impl ::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                let description = concat!($($doc),+).trim();
                ::schemars::json_schema!({ "description": description, "type": "string", "enum": [$($word),+] })
            }
        }
    };
}
