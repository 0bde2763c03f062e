//! The module block: globals, functions, and the tables that bodies refer to.

use dxil_ir::{
    Callee, Constant, Function, Global, Linkage, Module, Name, Signature, Type, Visibility,
};
use rustc_hash::FxHashMap;

use super::attributes::AttributeLists;
use super::metadata::Metadata;
use super::stream::{Block, Record};
use super::types::{Types, pointee};
use super::{Result, alignment, constants, error, function, lookup};
use crate::codes::{self, block, module as code};

/// What every body in a module can refer to.
pub(super) struct Tables {
    pub(super) types: Types,
    /// By value id: the addresses of globals and functions, and then the constants.
    pub(super) values: Vec<Constant>,
    pub(super) callees: FxHashMap<u64, Callee>,
    pub(super) metadata: Metadata,
}

pub(super) fn read(block: &Block, with_bodies: bool) -> Result<Module> {
    let mut reader = Reader {
        types: Types::read(block)?,
        attributes: AttributeLists::read(block)?,
        names: (block.records_in(block::SYMBOLS))
            .map(|mut entry| Ok((entry.next()?, entry.text())))
            .collect::<Result<_>>()?,
        sections: Vec::new(),
        values: Vec::new(),
        callees: FxHashMap::default(),
        initializers: Vec::new(),
        module: Module::default(),
    };
    block.records().try_for_each(|record| reader.record(record))?;

    let Reader { types, mut values, callees, initializers, mut module, .. } = reader;
    values.extend(constants::read(block, &types, &values, values.len())?);
    for (global, stored) in module.globals.iter_mut().zip(initializers) {
        let initializer = stored.checked_sub(1).map(|id| lookup(&values, id, "constant"));
        global.initializer = initializer.transpose()?.cloned();
        if global.initializer.as_ref().is_some_and(|it| it.ty != global.ty) {
            return Err(error(format!("the initializer of `{}` has another type", global.name)));
        }
    }
    let metadata = Metadata::read(block, &values)?;
    let tables = Tables { types, values, callees, metadata };
    if with_bodies {
        let mut bodies = block.children(block::FUNCTION);
        for Function { signature, body } in &mut module.functions {
            let in_function = |cause| error(format!("in `{}`, {cause}", signature.name));
            let block = bodies.next().ok_or_else(|| in_function("the body is missing".into()))?;
            function::read(block, &tables, body).map_err(|it| in_function(it.0))?;
        }
    }
    module.named_metadata = tables.metadata.named;
    Ok(module)
}

struct Reader {
    types: Types,
    attributes: AttributeLists,
    names: FxHashMap<u64, Name>,
    sections: Vec<Name>,
    values: Vec<Constant>,
    callees: FxHashMap<u64, Callee>,
    /// For each global, a value id plus one, or 0.
    initializers: Vec<u64>,
    module: Module,
}

impl Reader {
    fn record(&mut self, record: Record<'_>) -> Result<()> {
        match record.code {
            code::VERSION if record.rest == [1] => {}
            code::VERSION => return Err(error("its version is not LLVM 3.7's")),
            code::TRIPLE => self.module.triple = Some(record.text()),
            code::DATA_LAYOUT => self.module.data_layout = Some(record.text()),
            code::SECTION_NAME => self.sections.push(record.text()),
            code::GLOBAL => self.global(record)?,
            code::FUNCTION => self.function(record)?,
            code => return Err(error(format!("DXIL has no module record with code {code}"))),
        }
        Ok(())
    }

    /// Numbers the next symbol, and returns its name.
    fn add_symbol(&mut self, ty: Type, address_space: u32) -> Name {
        let id = self.values.len() as u64;
        let name = self.names.remove(&id).unwrap_or_else(|| format!("unnamed.{id}").into());
        self.values.push(Constant::global(Type::typed_ptr(ty, address_space), name.clone()));
        name
    }

    fn global(&mut self, mut record: Record<'_>) -> Result<()> {
        const CONSTANT: u64 = 1;
        const EXPLICIT_TYPE: u64 = 2;
        let stored_type = self.types.next(&mut record)?;
        let [bits, initializer, stored_linkage, align, section] = record.take()?;
        let (ty, address_space) = match bits & EXPLICIT_TYPE {
            0 => (pointee(stored_type)?, stored_type.address_space().unwrap_or(0)),
            _ => (stored_type, (bits >> 2) as u32),
        };
        let section = section.checked_sub(1).map(|id| lookup(&self.sections, id, "section"));
        let global = Global {
            address_space,
            linkage: linkage(stored_linkage)?,
            is_constant: bits & CONSTANT != 0,
            align: alignment(align)?,
            section: section.transpose()?.cloned(),
            visibility: visibility(record.optional())?,
            unnamed_addr: record.rest.get(1).is_some_and(|&it| it != 0),
            ..Global::new(self.add_symbol(ty, address_space), ty)
        };
        self.module.globals.push(global);
        self.initializers.push(initializer);
        Ok(())
    }

    fn function(&mut self, mut record: Record<'_>) -> Result<()> {
        let stored_type = self.types.next(&mut record)?;
        let ty = pointee(stored_type).unwrap_or(stored_type);
        if ty.as_function().is_none() {
            return Err(error(format!("a function has the type `{ty}`")));
        }
        let [_convention, is_declaration, stored_linkage, attributes, _align, _section] =
            record.take()?;
        let id = self.values.len() as u64;
        let mut signature = Signature {
            linkage: linkage(stored_linkage)?,
            visibility: visibility(record.optional())?,
            ..Signature::new(self.add_symbol(ty, 0), ty)
        };
        self.attributes.apply(attributes, &mut signature)?;

        let is_declaration = is_declaration != 0;
        let attributes =
            if is_declaration { signature.attributes.clone() } else { Default::default() };
        self.callees.insert(id, Callee::new(signature.name.clone(), ty, attributes));
        if is_declaration {
            self.module.declarations.push(signature);
        } else {
            self.module.functions.push(Function::new(signature));
        }
        Ok(())
    }
}

fn linkage(stored: u64) -> Result<Linkage> {
    let linkage = Linkage::ALL.iter().copied().find(|&it| codes::linkage(it) == stored);
    linkage.ok_or_else(|| error(format!("there is no linkage {stored}")))
}

fn visibility(stored: Option<u64>) -> Result<Visibility> {
    lookup(Visibility::ALL, stored.unwrap_or(0), "visibility").copied()
}
