//! Which keywords and annotations each kind of declaration takes.

use dxil_hlsl_syntax::ast::{self, Modifiers as M};

use super::{Checked, Checker, NO_EFFECT};
use crate::types::{ObjectKind, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declaration {
    /// Read from `$Globals`, or a resource.
    Uniform,
    BufferMember,
    /// `static` or `groupshared`.
    Global,
    Local,
    Param,
    Field,
    Function,
    Method,
    Alias,
}

const LINEAR: M =
    M::LINEAR.union(M::CENTROID).union(M::NOPERSPECTIVE).union(M::SAMPLE).union(M::CENTER);
const INTERPOLATION: M = LINEAR.union(M::NOINTERPOLATION);
const PRIMITIVE: M =
    M::POINT.union(M::LINE).union(M::TRIANGLE).union(M::LINEADJ).union(M::TRIANGLEADJ);
const MESH: M = super::mesh::MODIFIERS;

/// Those that say something of the type, and so can stand anywhere.
const OF_TYPE: M = M::ROW_MAJOR
    .union(M::COLUMN_MAJOR)
    .union(M::UNORM)
    .union(M::SNORM)
    .union(M::UNSIGNED)
    .union(M::SIGNED)
    .union(M::GLOBALLYCOHERENT)
    .union(M::REORDERCOHERENT)
    .union(M::PRECISE)
    .union(M::ELABORATED);

/// No modifier of the one set goes with another of the other.
const CONFLICTS: [(M, M); 9] = [
    (M::ROW_MAJOR, M::COLUMN_MAJOR),
    (M::UNORM, M::SNORM),
    (M::STATIC, M::EXTERN.union(M::SHARED).union(M::UNIFORM).union(M::EXPORT)),
    (M::GROUPSHARED, M::EXTERN.union(M::INOUT)),
    (M::UNIFORM, INTERPOLATION.union(PRIMITIVE).union(M::OUT)),
    (M::NOINTERPOLATION, LINEAR),
    (PRIMITIVE, INTERPOLATION),
    (PRIMITIVE, PRIMITIVE),
    (MESH, MESH),
];

impl Declaration {
    fn modifiers(self) -> M {
        OF_TYPE
            | match self {
                Self::Uniform | Self::BufferMember | Self::Global => {
                    M::CONST | M::STATIC | M::EXTERN | M::UNIFORM | M::SHARED | M::GROUPSHARED
                }
                Self::Local => M::CONST | M::STATIC | M::VOLATILE,
                Self::Param => {
                    M::CONST
                        | M::INOUT
                        | M::UNIFORM
                        | M::GROUPSHARED
                        | INTERPOLATION
                        | PRIMITIVE
                        | MESH
                }
                Self::Field => INTERPOLATION,
                Self::Function => {
                    M::CONST | M::STATIC | M::EXTERN | M::INLINE | M::EXPORT | INTERPOLATION
                }
                Self::Method => M::CONST | M::STATIC | M::INLINE,
                Self::Alias => M::CONST | M::VOLATILE,
            }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Uniform | Self::BufferMember | Self::Global => "a global variable",
            Self::Local => "a local variable",
            Self::Param => "a parameter",
            Self::Field => "a field",
            Self::Function => "a function",
            Self::Method => "a method",
            Self::Alias => "a `typedef`",
        }
    }
}

fn spelling(modifiers: M) -> String {
    modifiers.iter_names().next().map(|(name, _)| name.to_lowercase()).unwrap_or_default()
}

impl Checker<'_> {
    pub(super) fn check_modifiers(&mut self, ty: &ast::Type, kind: Declaration) {
        let (at, wrong) = (self.at(ty.span), ty.modifiers - kind.modifiers());
        if !wrong.is_empty() {
            self.error(at, format!("{} cannot be `{}`", kind.name(), spelling(wrong)));
        }
        for (one, others) in CONFLICTS {
            let Some(first) = (ty.modifiers & one).iter().next() else { continue };
            let others = (ty.modifiers & others) - first;
            if !others.is_empty() {
                self.error(at, format!("`{}` contradicts `{}`", spelling(others), spelling(first)));
            }
        }
    }

    /// The modifiers, and all that stands around the name.
    pub(super) fn check_declarator(
        &mut self,
        ty: &ast::Type,
        declarator: &ast::Declarator,
        kind: Declaration,
    ) {
        use Declaration::*;
        self.check_modifiers(ty, kind);
        let ast::Annotations { semantic, registers, pack_offset, bit_width, payload_access } =
            &declarator.annotations;
        let is_global = matches!(kind, Uniform | BufferMember | Global);
        let is_bit_field = bit_width.is_some();
        let is_qualified = declarator.owner.is_some() || declarator.args.is_some();
        let misplaced = [
            (
                semantic.map(|it| it.span),
                matches!(kind, Local | Alias) || is_bit_field,
                "a semantic",
            ),
            (registers.first().map(|it| it.span), matches!(kind, Field | Alias), "a register"),
            (payload_access.first().map(|it| it.keyword.span), kind != Field, "access qualifiers"),
            (pack_offset.map(|it| it.span), kind != BufferMember, "a `packoffset`"),
            (bit_width.as_ref().map(|it| it.span), kind != Field, "a width in bits"),
            (declarator.init.as_ref().map(|it| it.span), matches!(kind, Field | Alias), "a value"),
            (Some(declarator.ident.span), is_qualified && !is_global, "a qualified name"),
        ];
        for (span, _, what) in misplaced.into_iter().filter(|&(_, is_wrong, _)| is_wrong) {
            let owner = if is_bit_field && kind == Field { "a bit field" } else { kind.name() };
            let outside =
                if is_global && pack_offset.is_some() { " outside a `cbuffer`" } else { "" };
            if let Some(span) = span {
                self.error(self.at(span), format!("{owner}{outside} cannot have {what}"));
            }
        }
        if let (Some(register), Global | Local | Param) = (registers.first(), kind) {
            let message = "this register is ignored: only what the application binds has one";
            self.warn(NO_EFFECT, self.at(register.span), message);
        }
    }

    /// Refuses the modifiers that say nothing of a `ty`.
    pub(super) fn check_modified_type(&mut self, ty: Type, syntax: &ast::Type) -> Checked<()> {
        if syntax.modifiers.is_empty() {
            return Ok(());
        }
        let element = self.defs.types.innermost(ty);
        let (numeric, object) = (element.as_numeric(), self.defs.types.as_object(element));
        let is_writable = object.is_some_and(|it| match it.kind {
            ObjectKind::Node(flags) => {
                it.is_writable() && flags.contains(dxil_spec::NodeFlags::DISPATCH)
            }
            _ => it.is_writable(),
        });
        let rules = [
            (
                M::ROW_MAJOR | M::COLUMN_MAJOR,
                numeric.is_some_and(|it| matches!(it.shape, Shape::Matrix(..))),
            ),
            (M::UNORM | M::SNORM, numeric.is_some_and(|it| it.scalar.is_float())),
            (M::UNSIGNED, ty.as_numeric().is_some_and(|it| it.scalar.is_int())),
            (M::SIGNED, ty.as_numeric().is_some_and(|it| it.scalar.is_signed_int())),
            (M::GLOBALLYCOHERENT | M::REORDERCOHERENT, is_writable),
        ];
        match rules.into_iter().find(|&(set, fits)| !fits && syntax.modifiers.intersects(set)) {
            Some((set, _)) => {
                let (name, word) = (self.display(ty), spelling(syntax.modifiers & set));
                self.fail(syntax.span, format!("`{name}` cannot be `{word}`"))
            }
            None => Ok(()),
        }
    }
}
