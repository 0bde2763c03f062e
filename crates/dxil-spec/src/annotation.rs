//! The tags of `!dx.typeAnnotations`, which says what the members of structs were in HLSL.

pub const METADATA: &str = "dx.typeAnnotations";

/// Starts the node that lists structs. Each is followed by its size and a tag list per member.
pub const STRUCTS: u32 = 0;

/// Its value is a node of rows, columns and orientation.
pub const MATRIX: u32 = 2;
/// In a constant buffer, from the start of the enclosing struct.
pub const OFFSET: u32 = 3;
pub const NAME: u32 = 6;
pub const ELEMENT_TYPE: u32 = 7;
pub const IS_USED: u32 = 9;
/// Of a nameless integer: a node with a tag list for each of its bit fields, whose offsets count bits.
pub const BIT_FIELDS: u32 = 11;
pub const BIT_WIDTH: u32 = 12;

pub const ROW_MAJOR: u32 = 1;
pub const COLUMN_MAJOR: u32 = 2;
