//! Modules and their items.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    Attributes, Body, Builder, Constant, DataLayout, Diagnostic, FunctionType, MdNode, Name,
    NamedMetadata, Origin, Place, Rewrite, Type, Value, op::keywords,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub source_filename: Option<Name>,
    /// The text of `target datalayout`: see [`DataLayout::parse`].
    pub data_layout: Option<Name>,
    pub triple: Option<Name>,
    pub globals: Vec<Global>,
    /// A call carries its [`Callee`](crate::Callee), so a front end need not list these.
    pub declarations: Vec<Signature>,
    pub functions: Vec<Function>,
    pub named_metadata: Vec<NamedMetadata>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub name: Name,
    /// The type of the value, not of the pointer to it.
    pub ty: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_constant: bool,
    pub unnamed_addr: bool,
    pub initializer: Option<Constant>,
    /// 0 means the type's own.
    pub align: u32,
    pub section: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub signature: Signature,
    pub body: Body,
}

/// Everything about a function but its body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub name: Name,
    /// A function type.
    pub ty: Type,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub attributes: Attributes,
    pub ret_attributes: Attributes,
    /// Empty, or one for each parameter.
    pub param_attributes: Box<[Attributes]>,
}

keywords!(Linkage {
    External = "external", Internal = "internal", Private = "private", Appending = "appending",
    LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
    Common = "common", ExternWeak = "extern_weak", AvailableExternally = "available_externally",
});

keywords!(Visibility { Default = "default", Hidden = "hidden", Protected = "protected" });

/// How a pass over one function sees the rest of the module. Under the query layer each lookup is a
/// dependency of that function, so ask only for what is needed.
pub trait Symbols {
    fn data_layout(&self) -> DataLayout;
    fn global(&self, name: &Name) -> Option<Arc<Global>>;
}

impl Symbols for (DataLayout, FxHashMap<Name, Arc<Global>>) {
    fn data_layout(&self) -> DataLayout {
        self.0
    }

    fn global(&self, name: &Name) -> Option<Arc<Global>> {
        self.1.get(name).cloned()
    }
}

impl Module {
    /// A snapshot of the module's layout and globals.
    pub fn symbols(&self) -> impl Symbols + Sync + use<> {
        let globals = self.globals.iter().map(|it| (it.name.clone(), Arc::new(it.clone())));
        let layout = self.data_layout.as_deref().map(DataLayout::parse).unwrap_or_default();
        (layout, globals.collect::<FxHashMap<_, _>>())
    }

    pub fn named_metadata(&self, name: &str) -> Option<&NamedMetadata> {
        self.named_metadata.iter().find(|it| it.name == name)
    }

    /// Those of the named metadata, or none if it is absent.
    pub fn nodes(&self, name: &str) -> &[MdNode] {
        self.named_metadata(name).map_or(&[], |it| &it.nodes)
    }
}

impl Global {
    /// An external, writable global in address space 0, without an initializer.
    pub fn new(name: Name, ty: Type) -> Global {
        Global {
            name,
            ty,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            is_constant: false,
            unnamed_addr: false,
            initializer: None,
            align: 0,
            section: None,
        }
    }

    /// Its address, as an opaque pointer.
    pub fn address(&self) -> Constant {
        Constant::global(Type::ptr(self.address_space), self.name.clone())
    }
}

impl Signature {
    /// An external function without attributes.
    pub fn new(name: Name, ty: Type) -> Signature {
        Signature {
            name,
            ty,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            attributes: Attributes::NONE,
            ret_attributes: Attributes::NONE,
            param_attributes: Box::default(),
        }
    }

    pub fn function_type(&self) -> FunctionType<'static> {
        self.ty.as_function().expect("a signature has a function type")
    }

    pub fn param_attributes(&self, index: usize) -> &Attributes {
        self.param_attributes.get(index).unwrap_or(&Attributes::NONE)
    }
}

impl Function {
    /// A function with its parameters and no blocks.
    pub fn new(signature: Signature) -> Function {
        Function { body: Body::new(signature.function_type().params), signature }
    }

    pub fn name(&self) -> &Name {
        &self.signature.name
    }

    /// [`Body::try_rewrite`], with an error placed at the instruction that gave it.
    pub fn try_rewrite(
        &mut self,
        mut visit: impl FnMut(&mut Builder<'_>, Value) -> Result<Rewrite, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut origin = Origin::default();
        let outcome = self.body.try_rewrite(|b, inst| {
            origin = b.origin;
            visit(b, inst)
        });
        outcome.map_err(|error| error.at(self.place_of(origin)))
    }

    /// Where to report a problem with `inst`.
    pub fn place(&self, inst: Value) -> Place {
        self.place_of(self.body[inst].origin)
    }

    pub fn place_of(&self, origin: Origin) -> Place {
        let function = self.body.inlined_function(origin).unwrap_or(self.name()).clone();
        match origin.ordinal() {
            Some(ordinal) => Place::Instruction { function, ordinal },
            None => Place::Symbol(function),
        }
    }
}
