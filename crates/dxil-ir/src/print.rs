//! Writing IR as text.

mod values;
