//! Making one module of what the roots reach. What doesn't fit together is an error.

use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use dxil_hlsl::Module;
use dxil_ir::interface::settings::{self, ModuleFlag};
use dxil_ir::interface::{constructors, rays, root_signature};
use dxil_ir::{
    Attributes, Builder, Callee, Constant, Function, Global, Linkage, Md, MdNode, Name, Op,
    Signature, Type,
};
use dxil_spec::reflection::{DeclaredResource, Member, MemberType, ResourceTable};
use dxil_spec::{Entry, ShaderModel};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::{Definition, Library};
use crate::resources::{self, BindPoint, Resource};
use crate::{Linked, Request, Result, error, exports, raise, symbols, unmangled, within};

/// Something, and the index of the library that it comes from.
type From<'a, T> = (usize, &'a T);

struct Merger<'a> {
    libraries: &'a [(&'a str, &'a Library)],
    request: &'a Request<'a>,
    definitions: FxHashMap<&'a str, From<'a, Definition>>,
    globals: FxHashMap<&'a str, From<'a, Arc<Global>>>,
}

/// What some roots lead to.
#[derive(Default)]
struct Reach<'a> {
    functions: Vec<From<'a, Definition>>,
    globals: Vec<Arc<Global>>,
    libraries: FxHashSet<usize>,
}

pub fn run(libraries: &[(&str, &Library)], request: &Request) -> Result<Linked> {
    let merger = Merger::new(libraries, request)?;
    let roots = merger.roots()?;
    let reach = merger.reach(roots.iter().map(|it| it.1.clone()).collect())?;
    let (places, table) = merger.resources(&reach)?;
    let is_library = request.target.is_library();

    let patches: FxHashSet<_> =
        reach.functions.iter().filter_map(|it| it.1.patch_constants()).collect();
    let kept: FxHashSet<_> = roots.iter().filter(|it| it.0 == it.1).map(|it| &it.0).collect();
    let taken: FxHashSet<_> = roots.iter().filter(|it| it.0 != it.1).map(|it| &it.0).collect();
    // A function whose name an export takes steps aside.
    let aside = |name: &Name| match taken.contains(name) && merger.definitions.contains_key(&**name)
    {
        true => format!("{name}.hidden").into(),
        false => name.clone(),
    };
    let (mut functions, mut signatures, mut debug_info) = (Vec::new(), Vec::new(), Vec::new());
    for &(library, definition) in &reach.functions {
        let first = functions.len();
        let (mut function, symbol) = (definition.function.clone(), definition.function.name());
        resources::rebind(&mut function, &definition.resources, |it| places[&*it.key]);
        if request.target.model < ShaderModel::V6_2 {
            raise::use_old_buffer_ops(&mut function);
        }
        let is_patch = patches.contains(&**symbol);
        if definition.entry.is_some() || is_patch {
            merger.call_constructors(&mut function, library)?;
        }
        if !taken.is_empty() {
            symbols::rename(Arc::make_mut(&mut function), &aside);
        }
        let names = roots.iter().filter(|it| !taken.is_empty() && it.1 == *symbol && it.0 != it.1);
        for name in names.map(|it| &it.0).chain(kept.get(symbol).copied()) {
            let mut copy = function.clone();
            if copy.name() != name {
                Arc::make_mut(&mut copy).signature.name = name.clone();
            }
            let entry = definition.entry.as_deref();
            functions.push((
                copy,
                entry.map(|it| Arc::new(Entry { name: name.to_string(), ..it.clone() })),
            ));
            signatures.extend(definition.root_signature.iter().map(|node| {
                let address = Md::Value(Constant::global(Type::PTR, name.clone()));
                MdNode::tuple([address].into_iter().chain(node.operands().skip(1)))
            }));
        }
        if !kept.contains(symbol) && definition.entry.is_none() {
            if !is_patch && function.signature.linkage == Linkage::External {
                Arc::make_mut(&mut function).signature.linkage = Linkage::Internal;
            }
            functions.push((function, None));
        }
        if let Some(debug) = &definition.debug_info {
            debug_info
                .extend(functions[first..].iter().map(|it| (it.0.name().clone(), debug.clone())));
        }
    }

    let mut metadata = vec![(root_signature::METADATA, signatures)];
    let mut globals = reach.globals.clone();
    if is_library {
        metadata.push((rays::SUBOBJECTS, merger.subobjects()?));
        metadata.push((rays::PAYLOADS, merger.payloads()?));
        let addresses =
            merger.constructors(&reach).map(|it| Constant::global(Type::PTR, it.1.clone()));
        globals.extend(constructors::write(addresses, Type::PTR).map(Arc::new));
    }

    let module = Module {
        target: request.target,
        globals,
        declarations: merger.imports(&reach),
        functions,
        resources: (table != ResourceTable::default()).then(|| Arc::new(table)),
        metadata: settings::write(metadata, merger.flags(&reach)?, request.validator_version),
    };
    Ok(Linked { module, debug_info })
}

impl<'a> Merger<'a> {
    fn new(libraries: &'a [(&'a str, &'a Library)], request: &'a Request) -> Result<Merger<'a>> {
        let (definitions, globals) = Default::default();
        let mut merger = Merger { libraries, request, definitions, globals };
        let mut versioned = None;
        for (index, &(_, library)) in libraries.iter().enumerate() {
            if let Some(version) = &library.version
                && let (first, other) = *versioned.get_or_insert((index, version))
                && other != version
            {
                return Err(merger.conflict([first, index], "come from different compilers".into()));
            }
            for definition in &library.functions {
                let name = definition.function.name();
                if let Some((other, _)) = merger.definitions.insert(name, (index, definition)) {
                    return Err(merger
                        .conflict([other, index], format!("both define `{}`", unmangled(name))));
                }
            }
            for global in &library.globals {
                if let Some((other, earlier)) = merger.globals.insert(&global.name, (index, global))
                    && (earlier.ty, earlier.address_space, &earlier.initializer)
                        != (global.ty, global.address_space, &global.initializer)
                {
                    let name = unmangled(&global.name);
                    return Err(
                        merger.conflict([other, index], format!("define `{name}` differently"))
                    );
                }
            }
        }
        match merger.globals.keys().filter(|it| merger.definitions.contains_key(*it)).min() {
            Some(name) => Err(error(format!("`{name}` is both a function and a variable"))),
            None => Ok(merger),
        }
    }

    fn conflict(&self, libraries: [usize; 2], problem: String) -> dxil_ir::Diagnostic {
        let [first, second] = libraries.map(|it| self.libraries[it].0);
        error(format!("{first} and {second} {problem}"))
    }

    /// Each name in the output, with the symbol of its definition.
    fn roots(&self) -> Result<Vec<(Name, Name)>> {
        let all = self.libraries.iter().flat_map(|it| &it.1.functions);
        let Request { target, entry: name, .. } = *self.request;
        if target.is_library() {
            let chosen = exports::choose(all, self.request)?;
            let is_empty =
                chosen.is_empty() && self.libraries.iter().all(|it| it.1.subobjects.is_empty());
            return if is_empty {
                Err(error("the library has nothing to export"))
            } else {
                Ok(chosen)
            };
        }
        let named =
            all.filter(|it| [it.function.name(), unmangled(it.function.name())].contains(&name));
        let definition = named.max_by_key(|it| it.entry.is_some());
        let definition = definition.ok_or_else(|| error(format!("no library defines `{name}`")))?;
        match definition.entry.as_ref().map(|it| it.properties.stage()) {
            None => Err(error(format!("`{}` is no entry point", unmangled(name)))),
            Some(stage) if stage != target.stage => {
                Err(error(format!("`{name}` is a {stage} shader, not a {} shader", target.stage)))
            }
            Some(_) => {
                Ok(vec![(definition.function.name().clone(), definition.function.name().clone())])
            }
        }
    }

    /// A library's constructors are reached along with any of its functions.
    fn reach(&self, mut queue: Vec<Name>) -> Result<Reach<'a>> {
        let (mut reach, mut seen) = (Reach::default(), FxHashSet::default());
        for next in 0.. {
            let Some(name) = queue.get(next).cloned() else { break };
            if !seen.insert(name.clone()) {
                continue;
            }
            if let Some(&(_, global)) = self.globals.get(&*name) {
                reach.globals.push(global.clone());
                global
                    .initializer
                    .iter()
                    .for_each(|it| it.for_each_global(&mut |it| queue.push(it.clone())));
            } else if let Some(&(index, definition)) = self.definitions.get(&*name) {
                let (library_name, library) = self.libraries[index];
                let checked =
                    definition.problem.clone().map_or_else(|| self.check_uses(definition), Err);
                checked.map_err(|it| {
                    within(&format!("{library_name}: in `{}`", unmangled(&name)), it)
                })?;
                reach.functions.push((index, definition));
                queue.extend(symbols::mentioned(&definition.function.body));
                queue.extend(definition.patch_constants().map(Name::from));
                if reach.libraries.insert(index) {
                    queue.extend(library.constructors.iter().cloned());
                }
            }
        }
        Ok(reach)
    }

    fn check_uses(&self, definition: &Definition) -> Result<()> {
        let body = &definition.function.body;
        for (_, callee) in body.callees() {
            let problem = match self.definitions.get(&*callee.name) {
                None if self.request.target.is_library() => continue,
                None => "no library defines it",
                Some((_, it)) if it.entry.is_some() => "that is an entry point",
                Some((_, it)) if it.function.signature.ty == callee.ty => continue,
                Some(_) => "its definition has other parameters",
            };
            return Err(error(format!("`{}` is called, and {problem}", unmangled(&callee.name))));
        }
        let mut is_sound =
            definition.patch_constants().is_none_or(|it| self.definitions.contains_key(it));
        for constant in body.constants() {
            constant.for_each_global(&mut |name| is_sound &= self.globals.contains_key(&**name));
        }
        if is_sound { Ok(()) } else { Err(error("a symbol that it names is not defined")) }
    }

    fn imports(&self, reach: &Reach) -> Vec<Signature> {
        let mut seen = FxHashSet::default();
        let callees = reach.functions.iter().flat_map(|it| it.1.function.body.callees());
        let imports = callees
            .filter(|(_, it)| !self.definitions.contains_key(&*it.name) && seen.insert(&it.name));
        imports.map(|(_, it)| Signature::new(it.name.clone(), it.ty)).collect()
    }

    /// With the index of each one's library.
    fn constructors(&self, reach: &Reach) -> impl Iterator<Item = (usize, &'a Name)> {
        let reached =
            self.libraries.iter().enumerate().filter(|it| reach.libraries.contains(&it.0));
        let all =
            reached.flat_map(|(index, it)| it.1.constructors.iter().map(move |it| (index, it)));
        let procedure = Type::function(Type::VOID, &[]);
        all.filter(move |it| {
            self.definitions.get(&**it.1).is_some_and(|it| it.1.function.signature.ty == procedure)
        })
    }

    /// An entry has run its own library's initializers already, but not those of the others that it reaches.
    fn call_constructors(&self, function: &mut Arc<Function>, library: usize) -> Result<()> {
        let mut others = self.libraries.iter().enumerate().filter(|it| it.0 != library);
        if others.all(|(_, it)| it.1.constructors.is_empty()) {
            return Ok(());
        }
        let reach = self.reach(vec![function.name().clone()])?;
        let body = &mut Arc::make_mut(function).body;
        let start = body.entry();
        let locals = body[start]
            .insts
            .iter()
            .take_while(|&&it| matches!(body[it].op, Op::Alloca { .. }))
            .count();
        let rest = body[start].insts.split_off(locals);
        for (_, name) in self.constructors(&reach).filter(|it| it.0 != library) {
            let callee =
                Callee::new(name.clone(), Type::function(Type::VOID, &[]), Attributes::NONE);
            Builder::new(body, start).call(&callee, &[]);
        }
        body[start].insts.extend(rest);
        body.compact();
        Ok(())
    }

    /// Resources of one name are one. It has the register that any library gives it.
    fn resources(
        &self,
        reach: &Reach<'a>,
    ) -> Result<(FxHashMap<&'a str, BindPoint>, ResourceTable)> {
        let by_key =
            |it: &(_, &'a Library)| it.1.table.resources.iter().map(|it| (&*it.key, it)).collect();
        let declared: Vec<FxHashMap<&str, &DeclaredResource>> =
            self.libraries.iter().map(by_key).collect();
        let mut merged = FxHashMap::<&str, (From<Resource>, BindPoint)>::default();
        for (index, resource) in
            reach.functions.iter().flat_map(|&(at, it)| it.resources.iter().map(move |it| (at, it)))
        {
            let (key, mut place) = (&*resource.key, resource.place);
            place.register = place.register.or_else(|| declared[index].get(key)?.register);
            let ((other, first), known) = match merged.entry(key) {
                Slot::Occupied(slot) => slot.into_mut(),
                Slot::Vacant(slot) => slot.insert(((index, resource), place)),
            };
            let members =
                |at: usize| declared[at].get(key).map(|it| &it.members).filter(|it| !it.is_empty());
            let is_alike = *other == index
                || members(*other).zip(members(index)).is_none_or(|(a, b)| are_alike(a, b));
            let is_silent = |it: BindPoint| it.register.is_none() && it.space == 0;
            let refines = |a: BindPoint, b: BindPoint| {
                a == b || is_silent(b) || b == BindPoint { register: None, ..a }
            };
            let problem = if !is_alike || !resource.has_type_of(first) {
                "types"
            } else if refines(place, *known) {
                *known = place;
                continue;
            } else if refines(*known, place) {
                continue;
            } else {
                "registers"
            };
            let name = DeclaredResource::name_of(key);
            let error =
                self.conflict([*other, index], format!("give `{name}` different {problem}"));
            return Err(match name {
                "$Globals" => error.with_note(
                    None,
                    "it holds the variables outside any `cbuffer`; put them into one",
                ),
                _ => error,
            });
        }

        let (mut table, mut positions) = (ResourceTable::default(), FxHashMap::default());
        for (_, (_, library)) in
            self.libraries.iter().enumerate().filter(|it| reach.libraries.contains(&it.0))
        {
            table.reserved.extend(&library.table.reserved);
            for resource in
                library.table.resources.iter().filter(|it| merged.contains_key(&*it.key))
            {
                let at = *positions.entry(&resource.key).or_insert(table.resources.len());
                match table.resources.get_mut(at) {
                    None => table
                        .resources
                        .push(DeclaredResource { register: None, ..resource.clone() }),
                    Some(first) if first.members.is_empty() => {
                        first.members = resource.members.clone()
                    }
                    Some(first) => first
                        .members
                        .iter_mut()
                        .zip(&resource.members)
                        .for_each(|(a, b)| a.is_used |= b.is_used),
                }
            }
        }
        let settle = |place: BindPoint| match (place, self.request.default_space) {
            (BindPoint { space: 0, register: None }, Some(space)) => {
                BindPoint { space, register: None }
            }
            _ => place,
        };
        Ok((merged.into_iter().map(|(key, (_, place))| (key, settle(place))).collect(), table))
    }

    fn subobjects(&self) -> Result<Vec<MdNode>> {
        let all = self
            .libraries
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.1.subobjects.iter().map(move |it| (at, it)));
        let (mut known, mut nodes) = (FxHashMap::default(), Vec::new());
        for (index, node) in all {
            let name = node.text(0).unwrap_or_default();
            match known.insert(name.clone(), (index, node)) {
                None => nodes.push(node.clone()),
                Some((_, earlier)) if earlier == node => {}
                Some((other, _)) => {
                    return Err(
                        self.conflict([other, index], format!("define `{name}` differently"))
                    );
                }
            }
        }
        Ok(nodes)
    }

    /// The node is a tag, and then pairs of a struct and its qualifiers.
    fn payloads(&self) -> Result<Vec<MdNode>> {
        let (mut known, mut operands) = (FxHashMap::default(), vec![Md::i32(0)]);
        for (index, (_, library)) in self.libraries.iter().enumerate() {
            let pairs =
                Vec::from_iter(library.payloads.iter().flat_map(|it| it.operands().skip(1)));
            for pair @ [payload, qualifiers] in pairs.as_chunks().0 {
                let Some(ty) = payload.as_constant().map(|it| it.ty) else { continue };
                match known.insert(ty, (index, qualifiers.clone())) {
                    None => operands.extend(pair.iter().cloned()),
                    Some((_, earlier)) if earlier == *qualifiers => {}
                    Some((other, _)) => {
                        return Err(
                            self.conflict([other, index], format!("qualify `{ty}` differently"))
                        );
                    }
                }
            }
        }
        let is_wanted = operands.len() > 1 && self.request.target.model >= ShaderModel::V6_6;
        Ok(Vec::from_iter(is_wanted.then(|| MdNode::tuple(operands))))
    }

    fn flags(&self, reach: &Reach) -> Result<Vec<(ModuleFlag, bool)>> {
        let first = |has: fn(&Library) -> bool| {
            (0..self.libraries.len())
                .find(|at| reach.libraries.contains(at) && has(self.libraries[*at].1))
        };
        let mut flags = self.request.flags.to_vec();
        match (first(|it| it.has_native_16), first(|it| it.has_minimum_16 && !it.has_native_16)) {
            (Some(native), Some(minimum)) => {
                return Err(
                    self.conflict([native, minimum], "differ in `-enable-16bit-types`".into())
                );
            }
            (Some(native), _) if self.request.target.model < ShaderModel::V6_2 => {
                return Err(within(
                    self.libraries[native].0,
                    error("16-bit types need Shader Model 6.2 or later"),
                ));
            }
            (Some(_), _) => flags.push((ModuleFlag::NativeLowPrecision, true)),
            (_, minimum) => flags.push((ModuleFlag::MinimumPrecision, minimum.is_some())),
        }
        flags.push((ModuleFlag::AutoBinding, self.request.default_space.is_some()));
        Ok(flags)
    }
}

/// Whichever of them are used.
fn are_alike(first: &[Member], second: &[Member]) -> bool {
    let is_alike = |(a, b): (&Member, &Member)| {
        (&a.name, &a.lengths, &a.bit_fields) == (&b.name, &b.lengths, &b.bit_fields)
            && match (&a.ty, &b.ty) {
                (MemberType::Struct(a), MemberType::Struct(b)) => are_alike(&a.members, &b.members),
                _ => (a.offset, &a.ty) == (b.offset, &b.ty),
            }
    };
    first.len() == second.len() && first.iter().zip(second).all(is_alike)
}
