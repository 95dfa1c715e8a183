//! Conversions between the stored types and the model's.
//!
//! Each conversion names every field or variant on both sides. So when the model grows, the
//! compiler asks what the stored formats should do with the addition.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::property::Property;

/// Like `Into`, but it borrows, and it reaches through options, lists and maps.
pub trait Convert<T> {
    fn convert(&self) -> T;
}

/// Converts between two structs that have these fields. With `=>`, only from left to right.
macro_rules! same_fields {
    ($from:ty => $to:ty { $($field:ident),+ $(,)? }) => {
        impl $crate::store::Convert<$to> for $from {
            fn convert(&self) -> $to {
                type Target = $to;
                let Self { $($field),+ } = self;
                Target { $($field: $crate::store::Convert::convert($field)),+ }
            }
        }
    };
    ($left:ty, $right:ty { $($field:ident),+ $(,)? }) => {
        same_fields!($left => $right { $($field),+ });
        same_fields!($right => $left { $($field),+ });
    };
}

/// Converts between two enums that have these variants. With `=>`, only from left to right.
macro_rules! same_variants {
    ($from:ty => $to:ty { $($variant:ident $({ $($field:ident),+ })?),+ $(,)? }) => {
        impl $crate::store::Convert<$to> for $from {
            fn convert(&self) -> $to {
                type Target = $to;
                match self {
                    $(Self::$variant $({ $($field),+ })? => Target::$variant
                        $({ $($field: $crate::store::Convert::convert($field)),+ })?),+
                }
            }
        }
    };
    ($left:ty, $right:ty { $($variants:tt)+ }) => {
        same_variants!($left => $right { $($variants)+ });
        same_variants!($right => $left { $($variants)+ });
    };
}

pub(super) use {same_fields, same_variants};

macro_rules! stored_as_it_is {
    ($($plain:ty),+) => {
        $(impl Convert<$plain> for $plain {
            fn convert(&self) -> Self {
                self.clone()
            }
        })+
    };
}

stored_as_it_is!(bool, u8, u16, u32, u64, usize, i64, f64, String);

impl Convert<String> for Property {
    fn convert(&self) -> String {
        self.name().to_owned()
    }
}

impl Convert<Property> for String {
    fn convert(&self) -> Property {
        Property::from_name(self)
    }
}

impl<A: Convert<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(&self) -> Option<B> {
        self.as_ref().map(A::convert)
    }
}

impl<A: Convert<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(&self) -> Vec<B> {
        self.iter().map(A::convert).collect()
    }
}

impl<A: Convert<B>, B> Convert<Vec<B>> for BTreeSet<A> {
    fn convert(&self) -> Vec<B> {
        self.iter().map(A::convert).collect()
    }
}

impl<A: Convert<B>, B: Ord> Convert<BTreeSet<B>> for Vec<A> {
    fn convert(&self) -> BTreeSet<B> {
        self.iter().map(A::convert).collect()
    }
}

impl<K: Convert<L>, L: Ord, V: Convert<W>, W> Convert<BTreeMap<L, W>> for BTreeMap<K, V> {
    fn convert(&self) -> BTreeMap<L, W> {
        self.iter().map(|(key, value)| (key.convert(), value.convert())).collect()
    }
}

impl<A: Convert<C>, B: Convert<D>, C, D> Convert<(C, D)> for (A, B) {
    fn convert(&self) -> (C, D) {
        (self.0.convert(), self.1.convert())
    }
}
