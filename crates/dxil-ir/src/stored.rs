//! A function that is kept for long, and seldom read.

use std::{borrow::Cow, sync::Arc};

use crate::{Body, Callee, Function, Signature, body::PackedBody};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredFunction(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Shared(Arc<Function>),
    Packed(Box<(Signature, PackedBody)>),
}

impl StoredFunction {
    /// For a function that another holds anyway, or that is about to be read.
    pub fn shared(function: Arc<Function>) -> StoredFunction {
        StoredFunction(Form::Shared(function))
    }

    /// Takes about as long as a clone, and so does each reading.
    pub fn packed(Function { signature, body }: Function) -> StoredFunction {
        if !PackedBody::can_hold(&body) {
            return StoredFunction::shared(Arc::new(Function { signature, body }));
        }
        StoredFunction(Form::Packed(Box::new((signature, PackedBody::new(body)))))
    }

    pub fn signature(&self) -> &Signature {
        match &self.0 {
            Form::Shared(function) => &function.signature,
            Form::Packed(packed) => &packed.0,
        }
    }

    pub fn callees(&self) -> impl Iterator<Item = &Callee> {
        let (shared, packed) = match &self.0 {
            Form::Shared(function) => (Some(function.body.callees()), &[][..]),
            Form::Packed(packed) => (None, packed.1.callees()),
        };
        shared.into_iter().flatten().map(|(_, callee)| callee).chain(packed)
    }

    pub fn body(&self) -> Cow<'_, Body> {
        match &self.0 {
            Form::Shared(function) => Cow::Borrowed(&function.body),
            Form::Packed(packed) => Cow::Owned(packed.1.unpack()),
        }
    }

    pub fn open(&self) -> Cow<'_, Function> {
        match &self.0 {
            Form::Shared(function) => Cow::Borrowed(function),
            Form::Packed(packed) => {
                Cow::Owned(Function { signature: packed.0.clone(), body: packed.1.unpack() })
            }
        }
    }

    pub fn to_shared(&self) -> Arc<Function> {
        self.as_shared().cloned().unwrap_or_else(|| Arc::new(self.open().into_owned()))
    }

    /// The function, unless it is packed.
    pub fn as_shared(&self) -> Option<&Arc<Function>> {
        match &self.0 {
            Form::Shared(function) => Some(function),
            Form::Packed(_) => None,
        }
    }
}
