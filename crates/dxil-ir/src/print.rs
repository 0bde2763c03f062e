//! Writing IR as text. Local values and blocks are numbered, since bodies keep no names.

mod body;
mod intrinsic_names;
mod values;

use std::fmt::{self, Display, Write};

use intrinsic_names::IntrinsicNames;
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use values::Commas;
pub use values::Dialect;
use values::{Ident, In, Quoted, Style, address_space, ellipsis, typed};

use crate::{
    Attachment, Attribute, Attributes, Function, Global, Linkage, Md, MdNode, MdTable, Module,
    Signature, Type, TypeTable, Visibility,
};

/// The text of a module. Callees that it doesn't list are declared too.
pub fn print_module(module: &Module, dialect: Dialect) -> String {
    let printer = Printer::new(module, &module.functions, dialect);
    fmt::from_fn(|f| printer.module(f)).to_string()
}

/// The text of one function, without what it refers to. For tests and debugging.
pub fn print_function(function: &Function) -> String {
    let module = Module::default();
    let printer = Printer::new(&module, std::slice::from_ref(function), Dialect::Exact);
    fmt::from_fn(|f| printer.definition(f, function)).to_string()
}

struct Printer<'a> {
    module: &'a Module,
    dialect: Dialect,
    declarations: Vec<Signature>,
    intrinsics: IntrinsicNames,
    types: TypeTable,
    nodes: MdTable,
    groups: Vec<Attributes>,
    group_numbers: FxHashMap<Attributes, usize>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, functions: &[Function], dialect: Dialect) -> Printer<'a> {
        let mut declarations = module.declarations.clone();
        let signatures = || functions.iter().map(|function| &function.signature);
        let mut known: FxHashSet<_> =
            module.declarations.iter().chain(signatures()).map(|it| &it.name).collect();
        for (_, callee) in functions.iter().flat_map(|function| function.body.callees()) {
            if known.insert(&callee.name) {
                let attributes = callee.attributes.clone();
                declarations.push(Signature {
                    attributes,
                    ..Signature::new(callee.name.clone(), callee.ty)
                });
            }
        }
        let intrinsics = IntrinsicNames::new(functions, &mut declarations);

        let mut nodes = MdTable::default();
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|it| nodes.insert(it));
        for Function { body, .. } in functions {
            let operands =
                body.insts().flat_map(|inst| body[inst].args.iter().copied().chain([inst]));
            let attachments = operands.flat_map(|value| &body[value].attachments);
            body.attachments.iter().chain(attachments).for_each(|it| nodes.insert(&it.node));
        }

        let mut types = TypeTable::default();
        for global in &module.globals {
            types.insert(global.ty);
            global.initializer.iter().for_each(|it| types.insert_constant(it));
        }
        functions.iter().for_each(|function| types.insert_function(function));
        let (mut groups, mut group_numbers) = (Vec::new(), FxHashMap::default());
        for signature in signatures().chain(&declarations) {
            types.insert(signature.ty);
            for attribute in signature.param_attributes.iter().flat_map(Attributes::iter) {
                if let Attribute::Typed(_, ty) = attribute {
                    types.insert(*ty);
                }
            }
            let group = &signature.attributes;
            if !group.is_empty() && !group_numbers.contains_key(group) {
                group_numbers.insert(group.clone(), groups.len());
                groups.push(group.clone());
            }
        }
        for operand in nodes.nodes().iter().flat_map(MdNode::operands) {
            operand.as_constant().inspect(|constant| types.insert_constant(constant));
        }
        Printer { module, dialect, declarations, intrinsics, types, nodes, groups, group_numbers }
    }

    fn style(&self) -> Style<'_> {
        Style { dialect: self.dialect, types: Some(&self.types) }
    }

    fn ty(&self, ty: Type) -> In<'_, Type> {
        In(self.style(), ty)
    }

    fn module(&self, out: &mut impl Write) -> fmt::Result {
        let module = self.module;
        let settings = [
            ("source_filename", &module.source_filename),
            ("target datalayout", &module.data_layout),
            ("target triple", &module.triple),
        ];
        for (keyword, value) in settings {
            value
                .iter()
                .try_for_each(|it| writeln!(out, "{keyword} = {}", Quoted(it.as_bytes())))?;
        }
        let named_types = self.types.types().iter().filter(|ty| ty.struct_name().is_some());
        paragraph(out, named_types, |out, &ty| match ty.as_struct() {
            Some(body) => writeln!(out, "{} = type {}", self.ty(ty), In(self.style(), body)),
            None => writeln!(out, "{} = type opaque", self.ty(ty)),
        })?;
        paragraph(out, &module.globals, |out, global| self.global(out, global))?;
        for function in &module.functions {
            writeln!(out)?;
            self.definition(out, function)?;
        }
        for declaration in &self.declarations {
            out.write_str("\ndeclare")?;
            self.signature(out, declaration, false)?;
            writeln!(out)?;
        }
        paragraph(out, self.groups.iter().enumerate(), |out, (number, group)| {
            writeln!(out, "attributes #{number} = {{{} }}", self.attributes(group))
        })?;
        paragraph(out, &module.named_metadata, |out, named| {
            let nodes = Commas(named.nodes.iter().map(|node| self.node_reference(node)));
            writeln!(out, "!{} = !{{{nodes}}}", metadata_name(&named.name))
        })?;
        let numbered = self.nodes.nodes().iter().enumerate().filter(|(_, it)| !prints_inline(it));
        paragraph(out, numbered, |out, (number, node)| {
            writeln!(out, "!{number} = {}", self.node(node))
        })
    }

    fn global(&self, out: &mut impl Write, global: &Global) -> fmt::Result {
        write!(out, "@{} =", Ident(&global.name))?;
        if global.linkage == Linkage::External && global.initializer.is_none() {
            out.write_str(" external")?;
        }
        write!(
            out,
            "{}{}{} {} {}",
            linkage(global.linkage, global.visibility),
            if global.unnamed_addr { " unnamed_addr" } else { "" },
            address_space(global.address_space),
            if global.is_constant { "constant" } else { "global" },
            self.ty(global.ty),
        )?;
        global.initializer.iter().try_for_each(|it| write!(out, " {}", In(self.style(), it)))?;
        global
            .section
            .iter()
            .try_for_each(|it| write!(out, ", section {}", Quoted(it.as_bytes())))?;
        writeln!(out, "{}", alignment(global.align))
    }

    fn definition(&self, out: &mut impl Write, function: &Function) -> fmt::Result {
        out.write_str("define")?;
        self.signature(out, &function.signature, true)?;
        for attachment in &function.body.attachments {
            write!(out, " {}", self.attachment(attachment))?;
        }
        out.write_str(" {\n")?;
        self.body(out, &function.body)?;
        out.write_str("}\n")
    }

    fn signature(&self, out: &mut impl Write, signature: &Signature, named: bool) -> fmt::Result {
        let ty = signature.function_type();
        let params = ty.params.iter().enumerate().map(|(index, &param)| {
            fmt::from_fn(move |f| {
                write!(
                    f,
                    "{}{}",
                    self.ty(param),
                    self.attributes(signature.param_attributes(index))
                )?;
                if named { write!(f, " %{index}") } else { Ok(()) }
            })
        });
        write!(
            out,
            "{}{} {} @{}({}{})",
            linkage(signature.linkage, signature.visibility),
            self.attributes(&signature.ret_attributes),
            self.ty(ty.ret),
            Ident(&signature.name),
            Commas(params),
            ellipsis(ty),
        )?;
        self.group_numbers
            .get(&signature.attributes)
            .iter()
            .try_for_each(|it| write!(out, " #{it}"))
    }

    /// Each with a space before it.
    fn attributes(&self, attributes: &Attributes) -> impl Display {
        fmt::from_fn(move |f| {
            attributes.iter().try_for_each(|attribute| match attribute {
                Attribute::Word(word, argument) => {
                    write!(f, " {word}{}", argument.as_deref().unwrap_or_default())
                }
                Attribute::Typed(word, ty) => write!(f, " {word}({})", self.ty(*ty)),
                Attribute::String(key, value) if value.is_empty() => {
                    write!(f, " {}", Quoted(key.as_bytes()))
                }
                Attribute::String(key, value) => {
                    write!(f, " {}={}", Quoted(key.as_bytes()), Quoted(value.as_bytes()))
                }
            })
        })
    }

    fn attachment(&self, attachment: &Attachment) -> impl Display {
        let (kind, node) = (metadata_name(&attachment.kind), self.node_reference(&attachment.node));
        fmt::from_fn(move |f| write!(f, "!{kind} {node}"))
    }

    fn node_reference(&self, node: &MdNode) -> impl Display {
        fmt::from_fn(move |f| match self.nodes.number(node) {
            Some(number) if !prints_inline(node) => write!(f, "!{number}"),
            _ => f.write_str(&self.node(node).to_string()),
        })
    }

    fn node(&self, node: &MdNode) -> impl Display {
        fmt::from_fn(move |f| {
            let (class, fields) =
                node.specialized().map_or(("", &[][..]), |it| (it.0.as_str(), it.1));
            let (open, close) = if class.is_empty() { ('{', '}') } else { ('(', ')') };
            write!(f, "{}!{class}{open}", if node.is_distinct() { "distinct " } else { "" })?;
            for (index, operand) in node.operands().enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                if let Some(field) = fields.get(index).filter(|field| !field.is_empty()) {
                    write!(f, "{field}: ")?;
                }
                match &operand {
                    Md::Null => f.write_str("null"),
                    Md::String(bytes) if class.is_empty() => write!(f, "!{}", Quoted(bytes)),
                    Md::String(bytes) => Quoted(bytes).fmt(f),
                    Md::Value(constant) => typed(self.style(), constant).fmt(f),
                    Md::Node(node) => self.node_reference(node).fmt(f),
                    Md::Word(word) => word.fmt(f),
                }?;
            }
            f.write_char(close)
        })
    }
}

/// LLVM writes expressions where they are used. One that holds a node could hold itself.
fn prints_inline(node: &MdNode) -> bool {
    node.specialized().is_some_and(|(class, _)| class == "DIExpression")
        && !node.is_distinct()
        && node.operands().all(|operand| operand.as_node().is_none())
}

/// Writes an empty line and the items, if there are any.
fn paragraph<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        out.write_str(if index == 0 { "\n" } else { "" })?;
        write(out, item)
    })
}

fn linkage(linkage: Linkage, visibility: Visibility) -> impl Display {
    let linkage = (linkage != Linkage::External).then(|| linkage.keyword());
    let visibility = (visibility != Visibility::Default).then(|| visibility.keyword());
    fmt::from_fn(move |f| linkage.iter().chain(&visibility).try_for_each(|it| write!(f, " {it}")))
}

fn alignment(align: u32) -> impl Display {
    fmt::from_fn(move |f| if align == 0 { Ok(()) } else { write!(f, ", align {align}") })
}

/// Metadata names take escapes but no quotes.
fn metadata_name(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        name.bytes().enumerate().try_for_each(|(index, byte)| match byte {
            b'0'..=b'9' if index > 0 => f.write_char(byte.into()),
            b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => f.write_char(byte.into()),
            _ => write!(f, "\\{byte:02X}"),
        })
    })
}
