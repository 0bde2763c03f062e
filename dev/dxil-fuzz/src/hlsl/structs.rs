//! Structs: with bases, unnamed members, methods and operators, and as templates.

use std::rc::Rc;

use super::program::{Generator, Variable};
use super::types::{Function, INT, Numeric, Shape, Struct, Type, UINT, pick};

impl Generator {
    pub fn record(&mut self) {
        let name = self.name('S');
        let base = self.structs.last().cloned().filter(|_| self.rng.u8(..3) == 0);
        let mut record = Struct { name, base, ..Struct::default() };
        if let Some(base) = &record.base {
            record.fields.clone_from(&base.fields);
            let named = base.methods.iter().filter(|it| it.before.starts_with("$."));
            record.methods.extend(named.cloned());
        }
        let heritage = record.base.as_ref().map(|it| format!(" : {}", it.name)).unwrap_or_default();
        let mut decoy = String::new();
        if self.dialect.is_2021 && self.rng.u8(..3) == 0 {
            self.in_template = true;
            decoy = self.template_head(&mut record, &heritage);
        } else {
            self.line(0, format!("struct {}{heritage} {{", record.name));
        }
        for _ in 0..self.rng.u8(1..=2) {
            self.field(&mut record);
        }
        for _ in 0..self.rng.u8(..3) {
            self.method(&mut record);
        }
        self.line(0, format!("}};{decoy}"));
        self.in_template = false;
        self.variables.append(&mut self.static_members);
        self.structs.push(Rc::new(record));
    }

    /// Opens a template or a specialisation of one. Gives another that is to follow it, unused.
    fn template_head(&mut self, record: &mut Struct, heritage: &str) -> String {
        let (ty, count) = (self.dialect.numeric(&mut self.rng), self.rng.usize(1..=2));
        let (name, Numeric { scalar, shape }) = (record.name.clone(), ty);
        let primary = format!("template <typename T, int N = 2> struct {name}");
        let unused = format!("{primary} {{ T unused[N]; }};\n");
        let (head, element, length) = match (self.rng.u8(..4), shape) {
            (0, _) => (
                format!("{unused}template <> struct {name}<{ty}, {count}>"),
                ty.to_string(),
                count.to_string(),
            ),
            (1, _) => (
                format!("{unused}template <typename T> struct {name}<T, {count}>"),
                "T".into(),
                count.to_string(),
            ),
            (2, Shape::Vector(_)) => (
                format!("{unused}template <int L, int N> struct {name}<vector<{scalar}, L>, N>"),
                format!("vector<{scalar}, L>"),
                "N".into(),
            ),
            _ => (primary, "T".into(), "N".to_owned()),
        };
        let field = self.name('m');
        self.line(0, format!("{head}{heritage} {{ {element} {field}[{length}]; static const int count = {length};"));
        record.fields.push((field, Type::Array(Box::new(Type::Numeric(ty)), count)));
        record.name = if count == 2 && self.rng.bool() {
            format!("{name}<{ty}>")
        } else {
            format!("{name}<{ty}, {count}>")
        };
        self.static_members.push(Variable::constant(&format!("({}::count + 0)", record.name), INT));
        format!(" template <> struct {name}<{ty}, 3> {{ bool unused; }};")
    }

    fn field(&mut self, record: &mut Struct) {
        let (name, ty) = (self.name('m'), self.ty());
        let declaration = format!("{}{};", ty.orientation(&mut self.rng), ty.declare(&name));
        let (text, field) = match self.rng.u8(..8) {
            0 => (format!("struct {{ {declaration} }};"), (name, ty)),
            1 => {
                let (outer, inner) =
                    (self.name('m'), Struct { fields: vec![(name, ty)], ..Struct::default() });
                (
                    format!("struct {{ {declaration} }} {outer};"),
                    (outer, Type::Struct(Rc::new(inner))),
                )
            }
            _ => (declaration, (name, ty)),
        };
        self.line(0, format!(" {text}"));
        record.fields.push(field);
    }

    fn method(&mut self, record: &mut Struct) {
        let field = |(name, ty): &(String, Type)| Variable::new(name, ty.clone());
        let fields = Vec::from_iter(record.fields.iter().map(field));
        let (result, operand) =
            (self.dialect.numeric(&mut self.rng), self.dialect.numeric(&mut self.rng));
        let operator =
            pick(&mut self.rng, &["+", "-", "*", "/", "%", "&", "|", "^", "<", "==", "[]", "()"]);
        let is_free = self.dialect.is_2021 && !record.operators.contains(&operator);
        match self.rng.u8(..6) {
            0 | 1 if is_free => {
                let operand = if operator == "[]" { UINT.of(Shape::Scalar) } else { operand };
                self.define_unary(
                    &format!("{result} operator{operator}"),
                    &operand.to_string(),
                    operand,
                    result,
                    &fields,
                );
                let (before, after) = match operator {
                    "[]" => ("$[".into(), "]"),
                    "()" => ("$(".into(), ")"),
                    _ => (format!("($ {operator} "), ")"),
                };
                record.operators.push(operator);
                record.methods.push(Function {
                    before,
                    after,
                    ..Function::exact("", result, operand)
                });
            }
            2 if is_free && operator.len() == 1 => {
                let (name, ty) = (
                    &record.name,
                    Type::Struct(Rc::new(Struct {
                        fields: record.fields.clone(),
                        ..Struct::default()
                    })),
                );
                self.line(
                    0,
                    format!("{name} operator{operator}({name} other) {{ {name} own = other;"),
                );
                // DXC would let `own` see a later write to `other`.
                let own = [
                    Variable { is_writable: false, ..Variable::new("other", ty.clone()) },
                    Variable::new("own", ty),
                ];
                self.body(&fields, own, None, true, |_| "own".into());
                record.operators.push(operator);
                record.combiner = Some(operator);
            }
            3 => {
                let name = self.name('f');
                self.define_unary(
                    &format!("static {result} {name}"),
                    &operand.to_string(),
                    operand,
                    result,
                    &[],
                );
                record.methods.push(Function::called(
                    &format!("{}::{name}", record.name),
                    result,
                    vec![("", operand)],
                ));
            }
            _ => {
                let (name, is_pure) =
                    (self.hidden_method(record).unwrap_or_else(|| self.name('f')), self.rng.bool());
                for method in self.function(&name, Some(&record.name), is_pure, &fields) {
                    record
                        .methods
                        .push(Function { before: format!("$.{}", method.before), ..method });
                }
            }
        }
    }

    /// The name of one of the base's methods, which from now on is called by its full name.
    fn hidden_method(&mut self, record: &mut Struct) -> Option<String> {
        let base = record.base.as_ref()?;
        let before = &self.rng.choice(&base.methods)?.before;
        let name = before.strip_prefix("$.")?.strip_suffix('(').filter(|it| !it.contains(':'))?;
        let full = format!("$.{}::{name}(", base.name);
        if record.methods.iter().any(|it| it.before == full) {
            return None;
        }
        record
            .methods
            .iter_mut()
            .filter(|it| it.before == *before)
            .for_each(|it| it.before.clone_from(&full));
        Some(name.into())
    }

    /// Assigns one whole variable to another: as it is, through an operator, or as its base.
    pub fn copy(&mut self) -> Option<String> {
        let writable = Vec::from_iter(self.variables.iter().filter(|it| it.is_writable));
        let Variable { name, ty, .. } = *self.rng.choice(&writable)?;
        let others = || self.variables.iter().filter(|it| it.name != *name);
        let same = others().find(|it| it.ty == *ty).map(|it| &it.name);
        let Type::Struct(record) = ty else { return Some(format!("{name} = {};", same?)) };
        let is_derived =
            |it: &&Variable| matches!(&it.ty, Type::Struct(it) if it.base.as_ref() == Some(record));
        Some(match (others().find(is_derived), record.combiner) {
            _ if record.name.is_empty() => return None,
            (Some(derived), _) => format!("{name} = ({}){};", record.name, derived.name),
            (_, Some(operator)) => format!("{name} = {name} {operator} {};", same.unwrap_or(name)),
            _ => format!("{name} = {};", same?),
        })
    }
}
