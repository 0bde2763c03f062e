//! A [`ResourceTable`] as named metadata, which LLVM doesn't have.
//!
//! ```text
//! !dx.ext.resources = !{ RESOURCE or RESERVED, ... }
//! RESOURCE = !{!"key", i32 register or null, LENGTHS, MEMBERS}
//! RESERVED = !{i32 class, i32 space, i32 register, i32 count}
//! MEMBERS  = !{ !{!"name", i32 offset, LENGTHS, TYPE, i32 is used, !{BITS, ...}}, ... }
//! TYPE     = !{i32 element type, i32 rows, i32 columns, i32 shape} | !{!"name", i32 size, MEMBERS}
//! BITS     = !{!"name", i32 element type, i32 first bit, i32 width}
//! ```

use std::sync::Arc;

use dxil_spec::reflection::{
    BitField, DeclaredResource, Member, MemberType, ResourceTable, Shape, Struct,
};
use dxil_spec::{Binding, ElementType, ResourceClass};

use crate::{Md, MdNode, NamedMetadata};

pub const METADATA: &str = "dx.ext.resources";

/// Nodes can be shared, so a small file could stand for a vast table.
const MAX_MEMBERS: u32 = 1 << 20;
const MAX_DEPTH: u32 = 64;

pub fn write(table: &ResourceTable) -> NamedMetadata {
    let resources = table.resources.iter().map(|it| {
        let register = it.register.map_or(Md::Null, Md::i32);
        MdNode::tuple([
            Md::string(&it.key),
            register,
            Md::numbers(it.lengths.iter().copied()),
            members(&it.members),
        ])
    });
    let reserved = table.reserved.iter().map(|&(class, Binding { space, lower, size })| {
        MdNode::tuple([class as u32, space, lower, size].map(Md::i32))
    });
    NamedMetadata { name: METADATA.into(), nodes: resources.chain(reserved).collect() }
}

fn members(list: &[Member]) -> Md {
    Md::tuple(list.iter().map(|Member { name, offset, lengths, ty, bit_fields, is_used }| {
        let ty = match *ty {
            MemberType::Numeric { element, rows, columns, shape } => {
                Md::numbers([element as u32, rows, columns, shape as u32])
            }
            MemberType::Struct(ref it) => {
                Md::tuple([Md::string(&it.name), Md::i32(it.size), members(&it.members)])
            }
        };
        let bits = Md::tuple(bit_fields.iter().map(|it| {
            let numbers = [it.element as u32, it.first_bit, it.width].map(Md::i32);
            Md::tuple([Md::string(&it.name)].into_iter().chain(numbers))
        }));
        let is_used = Md::i32((*is_used).into());
        Md::tuple([
            Md::string(name),
            Md::i32(*offset),
            Md::numbers(lengths.iter().copied()),
            ty,
            is_used,
            bits,
        ])
    }))
}

/// The `Err` is the index of a malformed node.
pub fn read(metadata: &NamedMetadata) -> Result<ResourceTable, u32> {
    let (mut table, mut reader) = (ResourceTable::default(), Reader { members: 0, depth: 0 });
    for (index, node) in (0u32..).zip(&metadata.nodes) {
        reader.add(node, &mut table).ok_or(index)?;
    }
    Ok(table)
}

struct Reader {
    members: u32,
    depth: u32,
}

impl Reader {
    fn add(&mut self, node: &MdNode, table: &mut ResourceTable) -> Option<()> {
        match operands(&Md::Node(node.clone()))? {
            [key @ Md::String(_), register, lengths, members] => {
                table.resources.push(DeclaredResource {
                    key: key.as_str()?.into(),
                    register: register.as_u32(),
                    lengths: list(&lengths, Md::as_u32)?,
                    members: list(&members, |it| self.member(it))?,
                })
            }
            numbers => {
                let [class, space, lower, size] = numbers.map(|it| it.as_u32());
                let binding = Binding { space: space?, lower: lower?, size: size? };
                table.reserved.push((ResourceClass::from_number(class?)?, binding));
            }
        }
        Some(())
    }

    fn member(&mut self, node: &Md) -> Option<Member> {
        self.members += 1;
        (self.members <= MAX_MEMBERS && self.depth <= MAX_DEPTH).then_some(())?;
        let [name, offset, lengths, ty, is_used, bits] = operands(node)?;
        let bit_field = |node: &Md| {
            let [name, element, first_bit, width] = operands(node)?;
            Some(BitField {
                name: name.as_str()?.into(),
                element: ElementType::from_number(element.as_u32()?)?,
                first_bit: first_bit.as_u32()?,
                width: width.as_u32()?,
            })
        };
        Some(Member {
            name: name.as_str()?.into(),
            offset: offset.as_u32()?,
            lengths: list(&lengths, Md::as_u32)?,
            ty: self.member_type(&ty)?,
            bit_fields: list(&bits, bit_field)?,
            is_used: is_used.as_u32()? != 0,
        })
    }

    fn member_type(&mut self, node: &Md) -> Option<MemberType> {
        if let Some([name, size, members]) = operands(node) {
            self.depth += 1;
            let members = list(&members, |it| self.member(it))?;
            self.depth -= 1;
            let (name, size) = (name.as_str()?.into(), size.as_u32()?);
            return Some(MemberType::Struct(Arc::new(Struct { name, size, members })));
        }
        let [element, rows @ 1..=4, columns @ 1..=1024, shape] = list(node, Md::as_u32)?[..] else {
            return None;
        };
        let (element, shape) = (ElementType::from_number(element)?, Shape::from_number(shape)?);
        Some(MemberType::Numeric { element, rows, columns, shape })
    }
}

fn operands<const N: usize>(node: &Md) -> Option<[Md; N]> {
    node.as_node()?.operands().collect::<Vec<_>>().try_into().ok()
}

fn list<T>(node: &Md, mut read: impl FnMut(&Md) -> Option<T>) -> Option<Vec<T>> {
    node.as_node()?.operands().map(|it| read(&it)).collect()
}
