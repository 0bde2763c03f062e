//! Functions, in each way that HLSL declares and finds them, and their calls.

use std::fmt::Write;

use super::expr::Expr;
use super::program::{Generator, Variable};
use super::types::{FLOAT, Function, INT, Numeric, Scalar, Shape, Type, UINT, pick};

/// A parameter's keyword, name and type.
type Param = (&'static str, String, Numeric);

impl Generator {
    pub fn functions(&mut self) {
        match self.rng.u8(..10) {
            0 => self.overloads(),
            1 | 2 if self.dialect.is_2021 => self.function_template(),
            3 => self.namespaces(),
            4 if self.dialect.is_2021 => self.bit_field_function(),
            5 => self.minimum_precision_function(),
            _ => {
                let (name, is_pure) = (self.name('f'), self.rng.bool());
                let functions = self.function(&name, None, is_pure, &[]);
                self.functions.extend(functions);
            }
        }
    }

    /// Declares a function or, in the body of `owner`, a method. It may be defined at the end of the
    /// program, and may have a default argument: then there are two ways to call it.
    pub fn function(
        &mut self,
        name: &str,
        owner: Option<&str>,
        is_pure: bool,
        fields: &[Variable],
    ) -> Vec<Function> {
        let result = self.dialect.numeric(&mut self.rng);
        let param = |_| {
            let keyword = if is_pure { "" } else { pick(&mut self.rng, &["", "out ", "inout "]) };
            (keyword, self.name('a'), self.dialect.numeric(&mut self.rng))
        };
        let count = result.shape.lanes() % 3;
        let params: Vec<Param> = (0..=count).map(param).collect();
        let mut whole =
            Function::called(name, result, params.iter().map(|it| (it.0, it.2)).collect());
        whole.is_pure = is_pure;
        let has_default = params[count].0.is_empty() && self.rng.u8(..3) == 0;
        let default = if has_default { format!(" = {}", self.rng.u8(..7)) } else { String::new() };
        let head = format!("{result} {name}({}{default})", declare(&params));
        // A template's methods stay in it.
        if self.rng.u8(..3) == 0 && owner.is_none_or(|owner| !owner.contains('<')) {
            self.line(0, head + ";");
            let scope = owner.map(|owner| format!("{owner}::")).unwrap_or_default();
            let head = format!("{result} {scope}{name}({})", declare(&params));
            self.later(|it| it.define(&head, &params, result, is_pure, fields));
        } else {
            self.define(&head, &params, result, is_pure, fields);
        }
        let shorter = Function { params: whole.params[..count].into(), ..whole.clone() };
        [whole].into_iter().chain(has_default.then_some(shorter)).collect()
    }

    /// Writes `head` and a body, which also sees `others`.
    pub fn define(
        &mut self,
        head: &str,
        params: &[Param],
        result: Numeric,
        is_pure: bool,
        others: &[Variable],
    ) {
        let mut first_stmts = String::new();
        for (_, name, ty) in params.iter().filter(|param| param.0 == "out ") {
            _ = write!(first_stmts, " {name} = {};", self.fresh(*ty).text);
        }
        self.line(0, format!("{head} {{{first_stmts}"));
        let own = params.iter().map(|(_, name, ty)| Variable::new(name, Type::Numeric(*ty)));
        self.body(others, own, Some(result), is_pure, |it| it.value_for(result));
    }

    /// A pure function with one parameter, which is spelled as given.
    pub fn define_unary(
        &mut self,
        head: &str,
        spelled: &str,
        ty: Numeric,
        result: Numeric,
        others: &[Variable],
    ) {
        let name = self.name('a');
        self.define(&format!("{head}({spelled} {name})"), &[("", name, ty)], result, true, others);
    }

    /// Each argument has a member's type, or widens to one member's alone.
    fn overloads(&mut self) {
        let (name, result) = (self.name('f'), self.dialect.numeric(&mut self.rng));
        let shapes = [Shape::Scalar, Shape::Vector(self.rng.usize(2..=4))];
        for shape in &shapes[..self.rng.usize(1..=2)] {
            for (narrow, wide) in [(INT, Scalar::Signed(64)), (FLOAT, Scalar::Float(64))] {
                let members =
                    pick(&mut self.rng, &[&[narrow][..], &[wide], &[narrow, wide]]).to_vec();
                for &scalar in &members {
                    let ty = scalar.of(*shape);
                    self.define_unary(
                        &format!("{result} {name}"),
                        &ty.to_string(),
                        ty,
                        result,
                        &[],
                    );
                }
                let argument =
                    pick(&mut self.rng, &[narrow, members[members.len() - 1]]).of(*shape);
                self.functions.push(Function::exact(&name, result, argument));
            }
        }
    }

    /// Perhaps with a specialisation. DXC finds a plain overload of a template ambiguous.
    fn function_template(&mut self) {
        let (name, result) = (self.name('f'), self.dialect.numeric(&mut self.rng));
        let [general, special] = [(); 2].map(|()| self.dialect.numeric(&mut self.rng));
        let (number, head) = (self.rng.i32(-3..9), format!("{result} {name}"));
        let count = [Variable::constant("((int)N)", INT)];
        self.in_template = true;
        match (self.rng.u8(..3), general.shape) {
            (0, Shape::Vector(_)) => {
                self.define_unary(
                    &format!("template <typename E, int N> {head}"),
                    "vector<E, N>",
                    general,
                    result,
                    &count,
                );
                self.functions.push(Function::exact(&name, result, general));
            }
            (1, _) => {
                self.define_unary(
                    &format!("template <int N, typename T> {head}"),
                    "T",
                    general,
                    result,
                    &count,
                );
                self.functions.push(Function::exact(&format!("{name}<{number}>"), result, general));
                self.functions.push(Function::called(
                    &format!("{name}<2, {general}>"),
                    result,
                    vec![("", general)],
                ));
            }
            _ => {
                self.define_unary(
                    &format!("template <typename T> {head}"),
                    "T",
                    general,
                    result,
                    &[],
                );
                let specialised = format!(
                    "template <> {head}{}",
                    pick(&mut self.rng, &[format!("<{special}>"), "".into()])
                );
                self.define_unary(&specialised, &special.to_string(), special, result, &[]);
                self.functions
                    .extend([general, special].map(|ty| Function::exact(&name, result, ty)));
            }
        }
        self.in_template = false;
    }

    /// Two namespaces, one in the other, whose members have the same names.
    fn namespaces(&mut self) {
        let (outer, inner, name) = (self.name('n'), self.name('n'), self.name('f'));
        let (result, ty) =
            (self.dialect.numeric(&mut self.rng), self.dialect.numeric(&mut self.rng));
        let paths = [format!("{outer}::"), format!("{outer}::{inner}::")];
        let mut constants = vec![Variable::constant("k", UINT)];
        for (space, path) in [&outer, &inner].into_iter().zip(&paths) {
            // DXC folds a shift by more than 31 wrongly in the value of a `switch`.
            let value = self.rng.u8(..32);
            self.line(0, format!("namespace {space} {{ static const uint k = {value};"));
            constants.push(Variable::constant(&format!("{path}k"), UINT));
            self.define_unary(&format!("{result} {name}"), &ty.to_string(), ty, result, &constants);
            self.functions.push(Function::called(&format!("{path}{name}"), result, vec![("", ty)]));
        }
        self.line(0, "} }");
        self.variables.extend(constants.split_off(1));
        // A third finds one of them without its path.
        let (user, path) = (self.name('n'), pick(&mut self.rng, &paths));
        let directive = format!("namespace {}", path.trim_end_matches(':'));
        let using = pick(&mut self.rng, &[directive, format!("{path}{name}")]);
        self.line(0, format!("namespace {user} {{ using {using}; {result} call({ty} a) {{ return {name}(a); }} }}"));
        self.functions.push(Function::called(&format!("{user}::call"), result, vec![("", ty)]));
    }

    /// The functions in scope, and the methods of the variables that are.
    fn callable(&self) -> Vec<Function> {
        let methods = self.variables.iter().filter(|it| it.is_writable).flat_map(|variable| {
            let methods = match &variable.ty {
                Type::Struct(record) => &record.methods[..],
                _ => &[],
            };
            methods
                .iter()
                .map(|it| Function { before: it.before.replace('$', &variable.name), ..it.clone() })
        });
        self.functions.iter().cloned().chain(methods).collect()
    }

    fn argument(&mut self, function: &Function, ty: Numeric, depth: u32) -> String {
        let value = self.convertible(ty.shape, depth).storable(ty.scalar).text;
        if function.is_exact { format!("({ty}){value}") } else { value }
    }

    /// A call of a pure function with a result of this shape.
    pub fn call(&mut self, shape: Shape, depth: u32) -> Option<Expr> {
        let mut fitting = self.callable();
        fitting.retain(|it| it.is_pure && it.result.shape == shape);
        let function = self.rng.choice(fitting)?;
        let args = function.params.iter().map(|&(_, ty)| self.argument(&function, ty, depth / 2));
        Some(Expr::stored(function.with(&Vec::from_iter(args)), function.result))
    }

    /// A statement that calls any function, and puts out its result.
    pub fn impure_call(&mut self) -> Option<String> {
        let function = self.rng.choice(self.callable())?;
        let root = |text: &str| text.split(['.', '[']).next().unwrap_or_default().to_owned();
        let (mut args, mut roots) = (Vec::new(), vec![root(&function.before)]);
        for &(keyword, ty) in &function.params {
            if keyword.is_empty() {
                args.push(self.argument(&function, ty, 2));
                continue;
            }
            // Conversions run both ways, and only those between like types keep a value storable.
            let converts = |it: &Expr| it.ty.scalar.is_float() == ty.scalar.is_float();
            let target =
                (0..8).find_map(|_| self.place(Some(ty.shape), true).filter(converts))?.text;
            if roots.contains(&root(&target)) {
                return None;
            }
            roots.push(root(&target));
            args.push(target);
        }
        let Numeric { scalar, shape } = function.result;
        let lane = function.with(&args) + &pick(&mut self.rng, &shape.suffixes());
        let word = Expr::stored("r".into(), scalar.of(Shape::Scalar)).as_word();
        Some(format!("{{ {scalar} r = {lane}; put({word}); }}"))
    }
}

fn declare(params: &[Param]) -> String {
    Vec::from_iter(params.iter().map(|(keyword, name, ty)| format!("{keyword}{ty} {name}")))
        .join(", ")
}
