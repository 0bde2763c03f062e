//! `ID3D12ShaderReflectionConstantBuffer`, `...Variable` and `...Type`.
//!
//! These have no count of references, and last as long as the reflection that they came from.

use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::{Arc, Weak};

use dxil_reflect::reflection as plain;

use super::descriptions::{BufferDesc, TypeDesc, VariableDesc};
use crate::com::{Code, Method, Out};
use crate::text::Narrow;

/// What a pointer to one of those interfaces points to.
#[repr(C)]
pub struct Node<T> {
    pub table: *const Method,
    /// `None` in the one that is handed out for a wrong index or name, whose methods all fail.
    pub value: Option<T>,
}

// SAFETY: the table is constant.
unsafe impl<T: Send> Send for Node<T> {}
unsafe impl<T: Sync> Sync for Node<T> {}

pub trait Kind: Sized + 'static {
    const TABLE: &[Method];

    fn invalid() -> &'static Node<Self>;
}

/// Gives a kind of node its methods, which must be those of its interface.
macro_rules! node {
    ($kind:ty: $($method:expr),*) => {
        impl $crate::reflection::members::Kind for $kind {
            const TABLE: &[$crate::com::Method] = &[$($method as $crate::com::Method),*];

            fn invalid() -> &'static Node<Self> {
                use $crate::reflection::members::Kind;
                static INVALID: Node<$kind> = Node { table: <$kind as Kind>::TABLE.as_ptr(), value: None };
                &INVALID
            }
        }
    };
}
pub(super) use node;

impl<T: Kind> Node<T> {
    pub fn new(value: T) -> Node<T> {
        Node { table: T::TABLE.as_ptr(), value: Some(value) }
    }

    pub fn or_invalid(node: Option<&Node<T>>) -> *const Node<T> {
        node.unwrap_or(T::invalid())
    }
}

/// It ends at the first zero, as it does for the host.
pub fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).expect("it has no zero")
}

pub struct Buffer {
    plain: plain::Buffer,
    name: CString,
    variables: Vec<Node<Variable>>,
}

pub struct Variable {
    plain: plain::Variable,
    name: CString,
    buffer: Weak<Node<Buffer>>,
    kind: plain::BufferKind,
    ty: Node<Type>,
}

pub struct Type {
    plain: plain::Type,
    name: Option<CString>,
    members: Members,
}

type Members = Arc<[(CString, Node<Type>)]>;

pub fn buffers(all: &[plain::Buffer]) -> Vec<Arc<Node<Buffer>>> {
    let mut known = HashMap::new();
    let buffer = |plain: &plain::Buffer| {
        Arc::new_cyclic(|buffer| {
            let variables = plain.variables.iter().map(|it| {
                let (name, ty) = (c_string(&it.name), ty(&it.ty, &mut known));
                Node::new(Variable {
                    plain: it.clone(),
                    name,
                    buffer: buffer.clone(),
                    kind: plain.kind,
                    ty,
                })
            });
            Node::new(Buffer {
                plain: plain.clone(),
                name: c_string(&plain.name),
                variables: variables.collect(),
            })
        })
    };
    all.iter().map(buffer).collect()
}

/// `known` keeps members as shared as the plain types have them.
fn ty(plain: &plain::Type, known: &mut HashMap<*const plain::Member, Members>) -> Node<Type> {
    let key = plain.members.as_ptr();
    let members = known.get(&key).cloned().unwrap_or_else(|| {
        let members: Members =
            plain.members.iter().map(|it| (c_string(&it.name), ty(&it.ty, known))).collect();
        known.insert(key, members.clone());
        members
    });
    Node::new(Type { plain: plain.clone(), name: plain.name.as_deref().map(c_string), members })
}

node!(Buffer: buffer_desc, variable_by_index, variable_by_name);

impl Node<Buffer> {
    pub fn variable(&self, name: &str) -> Option<&Node<Variable>> {
        let it = self.value.as_ref()?;
        Some(&it.variables[it.plain.variables.iter().position(|it| it.name == name)?])
    }
}

extern "system" fn buffer_desc(this: &Node<Buffer>, out: Out<BufferDesc>) -> Code {
    out.describe(this.value.as_ref().map(|it| BufferDesc::new(&it.plain, &it.name)))
}

extern "system" fn variable_by_index(this: &Node<Buffer>, index: u32) -> *const Node<Variable> {
    Node::or_invalid(this.value.as_ref().and_then(|it| it.variables.get(index as usize)))
}

extern "system" fn variable_by_name(this: &Node<Buffer>, name: Narrow) -> *const Node<Variable> {
    Node::or_invalid(name.required().ok().and_then(|name| this.variable(&name)))
}

node!(Variable: variable_desc, variable_type, variable_buffer, interface_slot);

extern "system" fn variable_desc(this: &Node<Variable>, out: Out<VariableDesc>) -> Code {
    out.describe(this.value.as_ref().map(|it| VariableDesc::new(&it.plain, &it.name, it.kind)))
}

extern "system" fn variable_type(this: &Node<Variable>) -> *const Node<Type> {
    Node::or_invalid(this.value.as_ref().map(|it| &it.ty))
}

extern "system" fn variable_buffer(this: &Node<Variable>) -> *const Node<Buffer> {
    this.value.as_ref().map_or(Node::or_invalid(None), |it| it.buffer.as_ptr())
}

extern "system" fn interface_slot(_: &Node<Variable>, _index: u32) -> u32 {
    u32::MAX
}

node!(
    Type: type_desc, member_by_index, member_by_name, member_name, relates, no_type, no_type, interface_count, no_type, relates, relates
);

extern "system" fn type_desc(this: &Node<Type>, out: Out<TypeDesc>) -> Code {
    out.describe(this.value.as_ref().map(|it| TypeDesc::new(&it.plain, it.name.as_deref())))
}

extern "system" fn member_by_index(this: &Node<Type>, index: u32) -> *const Node<Type> {
    Node::or_invalid(this.value.as_ref().and_then(|it| Some(&it.members.get(index as usize)?.1)))
}

extern "system" fn member_by_name(this: &Node<Type>, name: Narrow) -> *const Node<Type> {
    let (Some(it), Ok(name)) = (&this.value, name.required()) else { return no_type(this) };
    let index = it.plain.members.iter().position(|it| it.name == name);
    index.map_or(ptr::null(), |index| &it.members[index].1)
}

extern "system" fn member_name(this: &Node<Type>, index: u32) -> *const c_char {
    let Some(it) = &this.value else { return c"$Invalid".as_ptr() };
    it.members.get(index as usize).map_or(ptr::null(), |it| it.0.as_ptr())
}

/// DXIL has no classes or interfaces, and DXC holds no type equal to any.
extern "system" fn relates(this: &Node<Type>, _other: *const ()) -> Code {
    if this.value.is_some() { Code::FALSE } else { Code::FAILED }
}

extern "system" fn no_type(this: &Node<Type>) -> *const Node<Type> {
    if this.value.is_some() { ptr::null() } else { this }
}

extern "system" fn interface_count(_: &Node<Type>) -> u32 {
    0
}
