//! Choosing among the functions of one name, by DXC's scores.

use dxil_hlsl_syntax::{Diagnostic, Digest, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, Checker, Rank, Reported};
use crate::Loc;
use crate::hir::{Expr, ExprKind, FunctionId};
use crate::names::{FunctionDeclId, ScopeKind, Symbol};
use crate::types::{Param, Passing, TemplateArg, Type};

/// With more overloads than this, one that fits exactly is looked up by its types.
const MAX_SCANNED: usize = 64;

/// The positions in a list of overloads, by the types that they take. Templates are left out.
pub(crate) struct Overloads(FxHashMap<Vec<Type>, Vec<usize>>);

/// A call as it is written.
pub(super) struct Site {
    pub name: Name,
    /// The arguments between `<` and `>`.
    pub explicit: Option<Vec<TemplateArg>>,
    /// Where the name is, unless the source doesn't spell it out.
    pub name_at: Option<Loc>,
    pub object: Option<Expr>,
    pub args: Vec<Expr>,
    pub at: Loc,
}

#[derive(Clone, Copy)]
struct Candidate {
    decl: FunctionDeclId,
    function: FunctionId,
    /// The lowest wins: an output that cannot be written, the conversions, `const` against the
    /// object's, and then how general it is.
    rank: (bool, u64, bool, usize),
}

/// Why a function is no candidate. Words are found for it only if none is.
#[derive(Clone, Copy)]
enum Unfit {
    NotTemplate,
    Count,
    Deduction,
    Argument { index: usize, param: Param },
}

impl<'a> Checker<'a> {
    pub(super) fn call_best(&mut self, decls: &[FunctionDeclId], mut site: Site) -> Checked<Expr> {
        site.args = site.args.into_iter().map(Expr::into_characters).collect();
        if let Some(exact) = self.exact_candidate(decls, &site) {
            return self.call_function(exact, site);
        }
        let mut candidates: Vec<Candidate> = Vec::new();
        let (mut unfit, mut seen) = (Vec::new(), FxHashSet::default());
        for &decl in decls {
            match self.candidate(decl, &site)? {
                Ok(new) if decls.len() > 1 && !seen.insert(new.function) => {}
                Ok(new) => candidates.push(new),
                Err(reason) => unfit.push((decl, reason)),
            }
        }
        let best = candidates.iter().map(|candidate| candidate.rank).min();
        candidates.retain(|candidate| Some(candidate.rank) == best);
        match candidates[..] {
            [only] => self.call_function(only, site),
            [] => Err(self.no_candidate(&site, &unfit)),
            _ => Err(self.ambiguous(&site, &candidates)),
        }
    }

    /// Among many overloads, the only one that takes just these types. None can beat it.
    fn exact_candidate(&mut self, decls: &[FunctionDeclId], site: &Site) -> Option<Candidate> {
        (decls.len() > MAX_SCANNED && self.subject.is_none()).then_some(())?;
        let mut best: Option<Candidate> = None;
        for id in self.overloads_taking(decls, site.args.iter().map(|arg| arg.ty).collect())? {
            let new = self.candidate(id, site).ok()?.ok()?;
            (best.get_or_insert(new).function == new.function).then_some(())?;
        }
        best.filter(|it| it.rank == (false, 0, false, 0))
    }

    /// Those that take just these types, if the list is long and is the start of one scope's.
    pub(super) fn overloads_taking(
        &mut self,
        all: &[FunctionDeclId],
        types: Vec<Type>,
    ) -> Option<Vec<FunctionDeclId>> {
        let last = self.decls.function(*all.last().filter(|_| all.len() > MAX_SCANNED)?);
        let is_list = self.overloads(last).take(all.len()).eq(all.iter().copied());
        (is_list && self.is_shared(last.env, Rank::Overloads)).then_some(())?;
        let keys = all.iter().map(|&it| self.cx.keys.item(self.decls.function(it).env.item));
        let digest = keys.fold(0, |sum: Digest, key| sum.wrapping_mul(31).wrapping_add(key));
        let key = (self.id_of(Symbol::Function(*all.last()?)), digest);
        let Overloads(index) = self.ask(last.env, |cx| cx.overloads(key)).ok()?;
        Some(index.get(&types).into_iter().flatten().map(|&it| all[it]).collect())
    }

    pub(super) fn index_overloads(&mut self, last: FunctionDeclId) -> Overloads {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        let mut all = Vec::from_iter(self.overloads(self.decls.function(last)));
        all.truncate(all.iter().position(|&it| it == last).map_or(0, |it| it + 1));
        for (position, id) in all.into_iter().enumerate() {
            let decl = self.decls.function(id);
            if decl.decl.templates.is_empty()
                && let Some(params) =
                    self.quietly(|this| this.apart(decl.env, |this| this.params(decl.syntax, None)))
            {
                index.entry(params.iter().map(|it| it.ty).collect()).or_default().push(position);
            }
        }
        Overloads(index)
    }

    fn candidate(&mut self, id: FunctionDeclId, site: &Site) -> Checked<Result<Candidate, Unfit>> {
        let decl = self.decls.function(id);
        let Some(left_out) = decl.syntax.params.get(site.args.len()..) else {
            return Ok(Err(Unfit::Count));
        };
        if left_out.iter().any(|param| param.declarator.init.is_none())
            && !self.has_defaults_elsewhere(id, site)
        {
            return Ok(Err(Unfit::Count));
        }
        let (function, generality) = match decl.decl.templates.last() {
            None if site.explicit.is_some() => return Ok(Err(Unfit::NotTemplate)),
            None => (self.plain_function(id)?, 0),
            Some(_) => match self.attempt(|this| this.deduce_function(id, site)) {
                Some(instance) => instance,
                None => return Ok(Err(Unfit::Deduction)),
            },
        };
        let (mut cost, mut writes_read_only) = (0u64, false);
        for (index, (arg, &param)) in
            site.args.iter().zip(self.defs.functions[function].written_params()).enumerate()
        {
            match self.argument_cost(arg.ty, param) {
                Some(more) => cost = cost.saturating_add(more),
                None => return Ok(Err(Unfit::Argument { index, param })),
            }
            writes_read_only |= matches!(param.passing, Passing::Out | Passing::InOut)
                && self.why_read_only(arg).is_some();
        }
        let is_const =
            site.object.as_ref().is_some_and(|object| self.why_read_only(object).is_some());
        Ok(Ok(Candidate {
            decl: id,
            function,
            rank: (writes_read_only, cost, decl.syntax.is_const != is_const, generality),
        }))
    }

    /// Whether the function's declarations together give a default for all that is left out.
    fn has_defaults_elsewhere(&mut self, id: FunctionDeclId, site: &Site) -> bool {
        let decl = self.decls.function(id);
        let has_default = decl.syntax.params.iter().any(|it| it.declarator.init.is_some());
        // A lone definition has no other declaration, and most unfit overloads are such.
        (has_default || decl.syntax.body.is_none())
            && decl.decl.templates.is_empty()
            && self.attempt(|this| this.plain_function(id)).is_some_and(|function| {
                (site.args.len()..decl.syntax.params.len())
                    .all(|index| self.default_argument(function, index).is_some())
            })
    }

    /// The instance for this call, and how general the template is: 1, and 1 for each parameter
    /// whose type is left wholly open.
    fn deduce_function(&mut self, id: FunctionDeclId, site: &Site) -> Checked<(FunctionId, usize)> {
        let decl = self.decls.function(id);
        let template = decl.decl.templates.last().ok_or(Reported)?;
        let concrete = |arg: &Expr| {
            arg.ty.as_numeric().map_or(arg.ty, |n| n.with_scalar(n.scalar.concrete()).into())
        };
        let types: Vec<_> = site.args.iter().map(concrete).collect();
        let explicit = site.explicit.as_deref().unwrap_or_default();
        let (env, args) = self.deduce_args_of(decl, explicit, &types, site.at)?;
        let open = decl.syntax.params.iter().filter(|param| {
            param.declarator.dims.is_empty() && super::template::is_parameter(template, &param.ty)
        });
        Ok((self.within(env, |this| this.instantiate(id, args))?, 1 + open.count()))
    }

    fn argument_cost(&self, arg: Type, param: Param) -> Option<u64> {
        let cost = |from, to| {
            self.implicit_conversion(from, to)?;
            Some(self.defs.types.conversion_cost(from, to))
        };
        match param.passing {
            _ if self.fits_unsized(arg, param.ty) => Some(1),
            Passing::In => cost(arg, param.ty),
            Passing::Reference => (arg == param.ty).then_some(0),
            _ if matches!(arg, Type::Struct(_)) => cost(arg, param.ty),
            Passing::Out => cost(param.ty, arg),
            Passing::InOut => Some(cost(arg, param.ty)? + cost(param.ty, arg)?),
        }
    }

    /// DXC lets a method write to a `const` variable, and engines rely on that.
    fn pass_to_method(&mut self, arg: Expr, param: Param) -> Checked<Expr> {
        let ExprKind::Local(local) = arg.root().kind else { return self.pass(arg, param) };
        let was_const = std::mem::take(&mut self.frame.body.locals[local].qualifiers.is_const);
        if was_const && param.passing != Passing::In {
            self.warn(super::NO_EFFECT, arg.at, "`const` is ignored: the method may change this");
        }
        let passed = self.pass(arg, param);
        self.frame.body.locals[local].qualifiers.is_const = was_const;
        passed
    }

    fn call_function(&mut self, candidate: Candidate, site: Site) -> Checked<Expr> {
        let Candidate { decl, function, .. } = candidate;
        let (decl, at) = (self.decls.function(decl), site.at);
        let mut args = Vec::with_capacity(decl.syntax.params.len() + 1);
        let mut unused_object = None;
        let declared = &self.defs.functions[function];
        self.uses.references.extend(site.name_at.map(|name| (name, declared.at)));
        match (declared.origin().and_then(|it| it.owner), site.object) {
            (Some(owner), Some(object)) => {
                if !decl.syntax.is_const && self.why_read_only(&object).is_none() {
                    self.write_to(&object)?;
                }
                args.push(self.coerce(object, Type::Struct(owner))?);
            }
            (Some(_), None) => {
                return Err(self
                    .error(at, format!("`{}` isn't `static`, so it needs an object", site.name)));
            }
            (None, object) => unused_object = object.filter(|object| !object.root().is_variable()),
        }
        let mut written = site.args.into_iter();
        for index in 0..decl.syntax.params.len() {
            let param = declared.written_params()[index];
            let arg = match written.next() {
                Some(arg) => arg,
                None => {
                    let (default, env) = self.default_argument(function, index).ok_or(Reported)?;
                    self.within(env, |this| this.initializer(default, param.ty.into()))?
                }
            };
            self.require_supported(param.ty, arg.at)?;
            let arg = match (param.ty, &decl.syntax.params[index].ty) {
                (Type::Object(_), written) if param.passing == Passing::In => {
                    let declared = self.apply_modifiers(param.ty.into(), written)?;
                    self.coerce_declared(arg, declared)?
                }
                _ => arg,
            };
            let is_method = matches!(self.decls[decl.env.scope].kind, ScopeKind::Struct(_));
            args.push(if is_method {
                self.pass_to_method(arg, param)
            } else {
                self.pass(arg, param)
            }?);
        }
        let function = self.with_lengths_of(function, &args);
        self.uses.calls.push((function, at));
        let ty = self.defs.functions[function].result;
        let call = Expr::new(ExprKind::Call(function, args), ty, at);
        Ok(match unused_object {
            Some(object) => Expr::new(ExprKind::Comma(Box::new(object), Box::new(call)), ty, at),
            None => call,
        })
    }

    fn display_site(&self, site: &Site) -> String {
        let args: Vec<_> = site.args.iter().map(|arg| self.display(arg.ty)).collect();
        let explicit = self.display_args(site.explicit.as_deref().unwrap_or_default());
        format!("{}{explicit}({})", site.name, args.join(", "))
    }

    fn no_candidate(&mut self, site: &Site, unfit: &[(FunctionDeclId, Unfit)]) -> Reported {
        let mut error =
            Diagnostic::error(site.at, format!("no function fits `{}`", self.display_site(site)));
        for &(id, reason) in unfit {
            let decl = self.decls.function(id);
            let reason = match reason {
                Unfit::NotTemplate => "is not a template".to_owned(),
                Unfit::Count => match decl.syntax.params.len() {
                    1 => "takes 1 argument".to_owned(),
                    count => format!("takes {count} arguments"),
                },
                Unfit::Deduction => "is a template with no instance for these arguments".to_owned(),
                Unfit::Argument { index, param } => {
                    let (wanted, given) =
                        (self.display(param.ty), self.display(site.args[index].ty));
                    format!("takes `{wanted}` as argument {}, and not `{given}`", index + 1)
                }
            };
            error = error.with_note(
                Some(self.at_in(decl.env, decl.syntax.path.span)),
                format!("this one {reason}"),
            );
        }
        self.report(error)
    }

    fn ambiguous(&mut self, site: &Site, candidates: &[Candidate]) -> Reported {
        let functions =
            Vec::from_iter(candidates.iter().map(|it| &self.defs.functions[it.function]));
        if functions[0].symbol == functions[1].symbol {
            return self.report(functions[1].clash(functions[0]));
        }
        let mut error = Diagnostic::error(
            site.at,
            format!("the call `{}` is ambiguous", self.display_site(site)),
        );
        for function in functions {
            let note = format!("it could mean `{}`", self.display_function(function));
            error = error.with_note(Some(function.at), note);
        }
        self.report(error)
    }
}
