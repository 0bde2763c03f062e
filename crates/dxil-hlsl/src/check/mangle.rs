//! Names as DXC spells them: exports in Microsoft's C++ scheme, and structs in clang's words.

use dxil_hlsl_syntax::Name;
use dxil_hlsl_syntax::ast::Modifiers;

use super::Checker;
use super::function::Instance;
use crate::names::{ScopeId, ScopeKind};
use crate::types::{Numeric, Outer, Passing, Scalar, Shape, TemplateArg, Type, Types};

/// A back reference is one digit.
const MAX_REFERENCES: usize = 10;

struct Mangler<'a> {
    types: &'a Types,
    text: String,
    names: Vec<String>,
}

impl Checker<'_> {
    pub(super) fn mangle(&self, instance: &Instance) -> String {
        let syntax = instance.decl.syntax;
        let mut mangler =
            Mangler { types: &self.defs.types, text: "\u{1}?".into(), names: Vec::new() };
        mangler.path(
            syntax.path.last.ident.name.as_str(),
            &instance.args,
            &self.outer_path(instance.decl.env.scope),
        );
        mangler.text.push_str(match self.decls[instance.decl.env.scope].kind {
            ScopeKind::Struct(_) if instance.owner.is_none() => "SA",
            ScopeKind::Struct(_) if syntax.is_const => "QBA",
            ScopeKind::Struct(_) => "QAA",
            _ => "YA",
        });
        mangler.text.push_str(match instance.result {
            _ if syntax.result.modifiers.contains(Modifiers::CONST) => "?B",
            Type::Void | Type::Numeric(Numeric { shape: Shape::Scalar, .. }) => "",
            Type::Array(_) => "$$B",
            _ => "?A",
        });
        mangler.ty(instance.result, "");
        let mut seen = Vec::new();
        for (param, written) in instance.written_params().iter().zip(&syntax.params) {
            let is_in = param.passing == Passing::In;
            let (prefix, elements) = match param.ty {
                _ if written.ty.modifiers.contains(Modifiers::CONST) => ("", "$$CB"),
                _ if is_in => ("", ""),
                _ if param.ty.is_aggregate() => ("", "$$CA"),
                _ => ("AIA", ""),
            };
            mangler.param((prefix, param.ty, elements), &mut seen);
        }
        mangler.text + if syntax.params.is_empty() { "XZ" } else { "@Z" }
    }
}

impl Checker<'_> {
    /// A struct's name as clang prints it, which reflection shows.
    pub(super) fn clang_name(&self, scope: ScopeId, name: Name, args: &[TemplateArg]) -> String {
        let args = args.iter().map(|&arg| match arg {
            TemplateArg::Type(ty) => self.clang_type(ty),
            TemplateArg::Const(ty) => format!("const {}", self.clang_type(ty)),
            TemplateArg::Value(value) => value.to_string(),
            TemplateArg::Template(template) => template.name.to_string(),
        });
        self.qualified_name(scope, &with_args(name.as_str(), args))
    }

    fn clang_type(&self, ty: Type) -> String {
        let types = &self.defs.types;
        match ty {
            Type::Numeric(Numeric { scalar, shape }) => {
                let element = match scalar {
                    Scalar::U32 => "unsigned int",
                    Scalar::I16 => "short",
                    Scalar::U16 => "unsigned short",
                    Scalar::I64 => "long long",
                    Scalar::U64 => "unsigned long long",
                    _ => scalar.name(),
                };
                match shape {
                    Shape::Scalar => element.into(),
                    Shape::Vector(len) => format!("vector<{element}, {len}>"),
                    Shape::Matrix(rows, columns) => format!("matrix<{element}, {rows}, {columns}>"),
                }
            }
            Type::Struct(id) => types[id].reflected_name.clone(),
            Type::Object(id) => {
                let element = Some(types[id].element).filter(|&it| it != Type::Void);
                with_args(&types[id].name(), element.map(|it| self.clang_type(it)).into_iter())
            }
            Type::Array(_) => {
                let lengths: String = types.lengths(ty).map(|len| format!("[{len}]")).collect();
                format!("{} {lengths}", self.clang_type(types.innermost(ty)))
            }
            _ => self.display(ty),
        }
    }
}

fn with_args(name: &str, args: impl Iterator<Item = String>) -> String {
    match args.collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => name.into(),
        list if list.ends_with('>') => format!("{name}<{list} >"),
        list => format!("{name}<{list}>"),
    }
}

/// What goes before a parameter's type, the type, and its qualifiers. Only an array's
/// elements show those, but they keep any parameter from referring back to one without them.
type ParamForm = (&'static str, Type, &'static str);

impl Mangler<'_> {
    fn param(&mut self, form: ParamForm, seen: &mut Vec<ParamForm>) {
        if let Some(index) = seen.iter().position(|&other| other == form) {
            return self.text.push_str(&index.to_string());
        }
        let start = self.text.len();
        self.text.push_str(form.0);
        self.ty(form.1, form.2);
        if self.text.len() - start > 1 && seen.len() < MAX_REFERENCES {
            seen.push(form);
        }
    }

    fn ty(&mut self, ty: Type, before_element: &str) {
        let (types, root) = (self.types, &[]);
        let value = |value: u16| TemplateArg::Value(value.into());
        match ty {
            Type::Void | Type::String => self.text.push('X'),
            Type::Numeric(Numeric { scalar, shape }) => {
                let element = TemplateArg::Type(Type::scalar(scalar));
                match shape {
                    Shape::Scalar => self.text.push_str(scalar_code(scalar)),
                    Shape::Vector(len) => self.tagged("V", "vector", &[element, value(len)], root),
                    Shape::Matrix(rows, columns) => {
                        self.tagged(
                            "V",
                            "matrix",
                            &[element, value(rows.into()), value(columns.into())],
                            root,
                        );
                    }
                }
            }
            Type::Struct(id) => {
                let record = &types[id];
                self.tagged(
                    if record.is_class { "V" } else { "U" },
                    record.ident.as_str(),
                    &record.args,
                    &record.outer,
                );
            }
            Type::Enum(id) => self.tagged("W4", types[id].ident.as_str(), &[], &types[id].outer),
            Type::Object(id) => match types[id].element {
                Type::Void => self.tagged("U", &types[id].name(), &[], root),
                element => self.tagged("V", &types[id].name(), &[TemplateArg::Type(element)], root),
            },
            Type::Array(_) => {
                self.text.push('Y');
                self.number(types.lengths(ty).count() as i128);
                types.lengths(ty).for_each(|len| self.number(len.into()));
                self.text.push_str(before_element);
                self.ty(types.innermost(ty), "");
            }
        }
    }

    fn tagged(&mut self, tag: &str, name: &str, args: &[TemplateArg], outer: &[Outer]) {
        self.text.push_str(tag);
        self.path(name, args, outer);
    }

    /// The name, then what it is declared in, from the inside out.
    fn path(&mut self, name: &str, args: &[TemplateArg], outer: &[Outer]) {
        self.instance(name, args);
        for &outer in outer {
            match outer {
                Outer::Namespace(name) => self.name(name.as_str()),
                Outer::Struct(id) => {
                    self.instance(self.types[id].ident.as_str(), &self.types[id].args)
                }
            }
        }
        self.text.push('@');
    }

    /// A template's instance is mangled apart, and then counts as one name.
    fn instance(&mut self, name: &str, args: &[TemplateArg]) {
        if args.is_empty() {
            return self.name(name);
        }
        let mut inner = Mangler { types: self.types, text: "?$".into(), names: Vec::new() };
        inner.name(name);
        for &arg in args {
            match arg {
                TemplateArg::Type(ty) => {
                    inner.text.push_str(if matches!(ty, Type::Array(_)) { "$$B" } else { "" });
                    inner.ty(ty, "");
                }
                TemplateArg::Const(ty) if matches!(ty, Type::Array(_)) => {
                    inner.text.push_str("$$B");
                    inner.ty(ty, "$$CB");
                }
                TemplateArg::Const(ty) => {
                    inner.text.push_str("$$CB");
                    inner.ty(ty, "");
                }
                TemplateArg::Template(template) => {
                    inner.tagged("U", template.name.as_str(), &[], &[])
                }
                TemplateArg::Value(value) => {
                    inner.text.push_str("$0");
                    inner.number(value);
                }
            }
        }
        self.name(&inner.text);
    }

    fn name(&mut self, name: &str) {
        if let Some(index) = self.names.iter().position(|other| other == name) {
            return self.text.push_str(&index.to_string());
        }
        if self.names.len() < MAX_REFERENCES {
            self.names.push(name.to_owned());
        }
        self.text.extend([name, "@"]);
    }

    fn number(&mut self, value: i128) {
        self.text.push_str(if value < 0 { "?" } else { "" });
        match value.unsigned_abs() {
            small @ 1..=10 => self.text.push_str(&(small - 1).to_string()),
            large => {
                let digits = format!("{large:x}");
                let values = digits.chars().filter_map(|digit| digit.to_digit(16));
                self.text.extend(values.map(|value| char::from(b'A' + value as u8)).chain(['@']));
            }
        }
    }
}

fn scalar_code(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "_N",
        Scalar::Min16Int | Scalar::ExactMin16Int => "$min16i@",
        Scalar::Min16Uint | Scalar::ExactMin16Uint => "$min16ui@",
        Scalar::Min12Int | Scalar::ExactMin12Int => "$min12i@",
        Scalar::Min10Float | Scalar::ExactMin10Float => "$min10f@",
        Scalar::PackedI8 => "$i8_4pk@",
        Scalar::PackedU8 => "$ui8_4pk@",
        Scalar::I16 => "F",
        Scalar::U16 => "G",
        Scalar::I32 => "H",
        Scalar::U32 => "I",
        Scalar::LitInt | Scalar::I64 => "_J",
        Scalar::U64 => "_K",
        Scalar::Min16Float | Scalar::ExactMin16Float => "$min16f@",
        Scalar::F16 => "$f16@",
        Scalar::WideHalf => "$halff@",
        Scalar::F32 => "M",
        Scalar::LitFloat | Scalar::F64 => "N",
    }
}
