//! The intrinsic functions, and the methods of buffers and textures.

use dxil_hlsl_syntax::Name;

use crate::Options;
use crate::constant::Constant;
use crate::hir::Param;
use crate::types::{Object, Type, Types};

/// A call that fits. The checker converts each argument to its parameter.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub params: Vec<Param>,
    pub result: Type,
}

/// A call as it is written.
pub(crate) struct Request<'a> {
    pub types: &'a Types,
    pub options: &'a Options,
    pub name: Name,
    /// For a method.
    pub object: Option<Object>,
    pub template_args: &'a [Type],
    /// They may be literals. An unscoped enum comes as its integer.
    pub args: &'a [Type],
}

/// Why a call doesn't fit, or is refused.
pub(crate) struct Mismatch {
    pub message: String,
    pub notes: Vec<String>,
}

/// Whether `name` is an intrinsic function or, given an object, one of its methods.
pub(crate) fn exists(object: Option<Object>, name: Name) -> bool {
    names(object).contains(&name.as_str())
}

/// All the names for which [`exists`] holds, to suggest one.
pub(crate) fn names(_object: Option<Object>) -> Vec<&'static str> {
    Vec::new()
}

pub(crate) fn resolve(request: &Request) -> Result<Signature, Mismatch> {
    Err(Mismatch { message: format!("`{}` is not supported yet", request.name), notes: Vec::new() })
}

/// The result of a call whose arguments are all constant, already converted to the parameters.
pub(crate) fn fold(_signature: &Signature, _args: &[&[u64]]) -> Option<Constant> {
    None
}
