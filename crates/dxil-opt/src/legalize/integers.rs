//! Integers of any width: first each is promoted to a legal width or to 128 bits, and then those of
//! 128 bits are split in two.

mod promote;
mod split;

pub(super) use promote::promote;
pub(super) use split::split;
