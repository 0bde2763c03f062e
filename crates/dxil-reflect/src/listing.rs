//! A container as text: DXC's tables in comments, and then the program.

use std::fmt::{self, Formatter, Write};

use dxil_container::read::{Container, SignatureRow};
use dxil_container::{PartName, pdb};
use dxil_ir::{Dialect, TypeKind, print_module};
use dxil_spec::{
    Contents, ElementType, Interpolation, Resource, ResourceKind, ShaderFlags, SignatureElement,
    Stage,
};

use crate::annotations::{Annotations, Field};
use crate::metadata::{Metadata, ResourceRecord};
use crate::{Result, error, reflection};

/// Where the comment of a buffer's member starts.
const OFFSET_COLUMN: usize = 50;
/// A struct that holds another twice, which holds another twice, has no end in print.
const MOST_MEMBERS: usize = 100_000;

/// The listing of a container, a PDB or bare bitcode. It shows debug info if there is any.
pub fn disassemble(bytes: &[u8]) -> Result<String> {
    let program = |bitcode| Ok(print_module(&dxil_bitcode::read_module(bitcode)?, Dialect::Exact));
    if bytes.starts_with(b"BC") {
        return program(bytes);
    }
    let bytes = pdb::unwrap(bytes)?;
    let container = Container::parse(&bytes)?;
    let part =
        container.program(PartName::DEBUG_PROGRAM)?.or(container.program(PartName::PROGRAM)?);
    let text = program(part.ok_or_else(|| error("the container has no DXIL part"))?.bitcode)?;
    // The program is worth seeing even where its metadata is wrong.
    Ok(tables(&container).unwrap_or_else(|cause| format!("; {}\n", one_line(&cause.0))) + &text)
}

/// The features, signatures, buffers and bindings.
pub fn tables(container: &Container<'_>) -> Result<String> {
    let module = reflection::module(container)?;
    let metadata = Metadata::read(&module)?;
    let mut out = String::new();
    let features: Vec<_> = container.features()?.unwrap_or_default().descriptions().collect();
    if !features.is_empty() {
        out += "\nNote: shader requires additional functionality:\n";
        features.iter().for_each(|feature| _ = writeln!(out, "      {feature}"));
        out += "\n";
    }
    let [inputs, outputs, third] = match metadata.stage {
        Stage::Mesh => ["Input", "Vertex Output", "Primitive Output"],
        _ => ["Input", "Output", "Patch Constant"],
    };
    for (title, name, is_input) in [
        (inputs, PartName::INPUT_SIGNATURE, true),
        (outputs, PartName::OUTPUT_SIGNATURE, false),
        (third, PartName::PATCH_CONSTANT_SIGNATURE, metadata.stage == Stage::Domain),
    ] {
        let Some(rows) = container.signature(name)? else { continue };
        _ = write!(
            out,
            "\n{title} signature:\n\n{}\n",
            fmt::from_fn(|f| signature(f, &rows, is_input))
        );
    }
    container
        .debug_name()?
        .inspect(|name| _ = writeln!(out, "shader debug name: {}", one_line(name)));
    if let Some(hash) = container.hash()? {
        let source = if hash.includes_source { " (includes source)" } else { "" };
        _ = writeln!(out, "shader hash: {}{source}", hash.hex());
    }
    let signatures = metadata.entries[0].signatures()?;
    for (title, elements) in [
        (inputs, signatures.inputs),
        (outputs, signatures.outputs),
        (third, signatures.patch_constants),
    ] {
        if !elements.is_empty() {
            _ = write!(
                out,
                "\n{title} signature:\n\n{}",
                fmt::from_fn(|f| interpolation(f, &elements))
            );
        }
    }

    out += "\nBuffer Definitions:\n\n";
    let mut buffers = Buffers {
        annotations: Annotations::read(&module),
        is_native: metadata.flags().contains(ShaderFlags::NATIVE_LOW_PRECISION),
        members_left: MOST_MEMBERS,
        out,
    };
    metadata.resources_in_table_order().for_each(|record| buffers.define(record));
    let mut out = buffers.out;
    out += "\nResource Bindings:\n\n\
        Name                                 Type  Format         Dim      ID      HLSL Bind  Count\n\
        ------------------------------ ---------- ------- ----------- ------- -------------- ------\n";
    metadata.resources_in_table_order().for_each(|it| out += &binding(&it.resource));
    let comment = |line: &str| if line.is_empty() { ";\n".into() } else { format!("; {line}\n") };
    Ok(out.lines().chain([""]).map(comment).collect())
}

/// A line break in a name would end the comment.
fn one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}

fn letters(mask: u8) -> String {
    "xyzw".chars().zip(0..).map(|(it, bit)| if mask & 1 << bit != 0 { it } else { ' ' }).collect()
}

fn signature(f: &mut Formatter<'_>, rows: &[SignatureRow], is_input: bool) -> fmt::Result {
    const SYSTEM_VALUES: &str = "NONE POS CLIPDST CULLDST RTINDEX VPINDEX VERTID PRIMID INSTID FFACE \
        SAMPLE QUADEDGE QUADINT TRIEDGE TRIINT LINEDET LINEDEN - - - - - - BARYCEN SHDINGRATE CULLPRIM";
    const FROM_TARGET: &str = "TARGET DEPTH COVERAGE DEPTHGE DEPTHLE STENCILREF INNERCOV";
    const FORMATS: &str = "unknown uint int float uint16 int16 fp16 uint64 int64 double";
    let nth = |names: &'static str, index: u32| names.split(' ').nth(index as usize).unwrap_or("?");
    writeln!(f, "Name                 Index   Mask Register SysValue  Format   Used")?;
    writeln!(f, "-------------------- ----- ------ -------- -------- ------- ------")?;
    if rows.is_empty() {
        return f.write_str("no parameters");
    }
    let has_streams = rows.iter().any(|it| it.stream != 0);
    for row in rows {
        let stream = if has_streams { format!("m{}:", row.stream) } else { String::new() };
        let used = if is_input { row.access_mask } else { !row.access_mask & row.mask };
        let (mask, register, used) = match row.register {
            Some(register) => (letters(row.mask), register.to_string(), letters(used)),
            None => {
                let register = match row.system_value {
                    7 => "primID",
                    65 => "oDepth",
                    66 => "oMask",
                    67 => "oDepthGE",
                    68 => "oDepthLE",
                    69 => "oStencilRef",
                    _ => "special",
                };
                ("N/A".into(), register.into(), if used & 1 != 0 { "YES" } else { "NO" }.into())
            }
        };
        let system_value = match row.system_value.checked_sub(64) {
            Some(index) => nth(FROM_TARGET, index),
            None => nth(SYSTEM_VALUES, row.system_value),
        };
        let (name, format) = (stream + &one_line(&row.name), nth(FORMATS, row.component_type));
        writeln!(
            f,
            "{name:<20} {:>5} {mask:>6} {register:>8} {system_value:>8} {format:>7} {used:>6}",
            row.index
        )?;
    }
    Ok(())
}

fn interpolation(f: &mut Formatter<'_>, elements: &[SignatureElement]) -> fmt::Result {
    writeln!(f, "Name                 Index             InterpMode DynIdx")?;
    writeln!(f, "-------------------- ----- ---------------------- ------")?;
    elements.iter().try_for_each(|it| {
        let mode =
            if it.interpolation == Interpolation::Undefined { "" } else { it.interpolation.name() };
        let dynamic =
            if it.dynamic_mask == 0 { String::new() } else { it.dynamic_mask.to_string() };
        let (name, index) = (one_line(&it.name), it.indices.first().unwrap_or(&0));
        writeln!(f, "{name:<20} {index:>5} {mode:>22} {dynamic:>6}")
    })
}

struct Buffers {
    annotations: Annotations,
    is_native: bool,
    members_left: usize,
    out: String,
}

/// A member, or a whole buffer.
struct Declaration {
    ty: dxil_ir::Type,
    name: String,
    offset: u32,
    indent: usize,
    /// Offsets are those of a constant buffer.
    is_constant: bool,
    /// Shown for a whole buffer.
    size: Option<u32>,
}

impl Buffers {
    fn define(&mut self, record: &ResourceRecord) {
        let (ty, name) = (record.hlsl_type().0, one_line(&record.resource.name));
        let (title, size) = match (record.resource.ty.kind, record.resource.ty.contents) {
            (ResourceKind::CBuffer, Contents::Constants { size }) => ("cbuffer", size),
            (ResourceKind::TBuffer, _) => {
                ("tbuffer", self.annotations.constants_size(ty).unwrap_or(0))
            }
            (_, Contents::Structured { stride, .. }) => ("Resource bind info for", stride),
            _ => return,
        };
        _ = write!(self.out, "{title} {name}\n{{\n\n");
        let is_constant = record.resource.ty.kind != ResourceKind::StructuredBuffer;
        let whole = Declaration { ty, name, offset: 0, indent: 2, is_constant, size: Some(size) };
        match self.annotations.fields(ty).as_deref() {
            Some([element, ..]) if !is_constant => {
                self.member(
                    element,
                    Declaration { ty: element.ty, name: "$Element".into(), ..whole },
                );
            }
            Some(fields) => self.compound(fields, &whole),
            None => _ = writeln!(self.out, "  [{size} x i8] (type annotation not present)"),
        }
        self.out += "\n}\n\n";
    }

    fn compound(&mut self, fields: &[Field], whole: &Declaration) {
        let Declaration { ty, indent, is_constant, .. } = *whole;
        let name = one_line(ty.struct_name().unwrap_or_default());
        _ = write!(self.out, "{0:indent$}struct {name}\n{0:indent$}{{\n\n", "");
        let layout = self.annotations.layout(ty);
        for (field, &offset) in fields.iter().zip(&layout.offsets) {
            let Some(left) = self.members_left.checked_sub(1) else { break };
            self.members_left = left;
            let offset =
                whole.offset.wrapping_add(if is_constant { field.offset() } else { offset });
            let (name, indent) = (one_line(&field.name()), indent + 4);
            self.member(
                field,
                Declaration { ty: field.ty, name, offset, indent, is_constant, size: None },
            );
        }
        _ = writeln!(self.out, "{:indent$}", "");
        self.line(whole, &format!("}} {};", whole.name));
        if whole.size.is_none() {
            self.out += "\n";
        }
    }

    fn member(&mut self, field: &Field, mut it: Declaration) {
        let (inner, lengths) = field.ty.without_arrays();
        let mut count =
            lengths.iter().fold(u64::from(inner.lanes()), |count, &it| count.saturating_mul(it));
        let scalar = field.element().map_or("", |it| self.scalar(it));
        let (ty, scalars) = match (field.matrix(), field.vector_size(), inner.kind()) {
            (Some(it), ..) => {
                let order = if it.is_row_major { "row_major" } else { "column_major" };
                (
                    format!("{order} {scalar}{}x{}", it.rows, it.columns),
                    it.rows.saturating_mul(it.columns),
                )
            }
            (_, Some(lanes), _) | (.., TypeKind::Vector(_, lanes)) => {
                (format!("{scalar}{lanes}"), lanes)
            }
            _ => (scalar.to_owned(), 1),
        };
        count /= u64::from(scalars.max(1));
        if count != 1 || scalars == 1 && !lengths.is_empty() && field.matrix().is_none() {
            _ = write!(it.name, "[{count}]");
        }
        match self.annotations.fields(inner) {
            Some(fields) => self.compound(&fields, &Declaration { ty: inner, ..it }),
            None => self.line(&it, &format!("{ty} {};", it.name)),
        }
    }

    fn line(&mut self, Declaration { offset, indent, size, .. }: &Declaration, text: &str) {
        let text = format!("{:indent$}{text}", "");
        let size = size.map(|size| format!(" Size: {size:>5}")).unwrap_or_default();
        _ = writeln!(self.out, "{text:<0$}  ; Offset: {offset:>4}{size}", OFFSET_COLUMN);
    }

    fn scalar(&self, element: ElementType) -> &'static str {
        use ElementType as E;
        let short = |native, minimum| if self.is_native { native } else { minimum };
        match element {
            E::I1 => "bool",
            E::I16 => short("int16_t", "min16i"),
            E::U16 => short("uint16_t", "min16ui"),
            E::F16 => short("half", "min16float"),
            E::I32 => "int",
            E::U32 => "uint",
            E::I64 => "int64_t",
            E::U64 => "uint64_t",
            E::F32 => "float",
            E::F64 => "double",
            E::SNormF32 => "snorm_float",
            E::UNormF32 => "unorm_float",
            other => other.name(),
        }
    }
}

fn binding(resource: &Resource) -> String {
    let [name, class, format, dimension, id, register, count] =
        resource.listing_row(resource.ty.element_type());
    let name = one_line(&name);
    format!("{name:<30} {class:>10} {format:>7} {dimension:>11} {id:>7} {register:>14}{count:>6}\n")
}
