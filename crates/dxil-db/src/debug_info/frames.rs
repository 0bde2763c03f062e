//! The calls that were inlined into a lowered function, and where its instructions stand in them.

use dxil_hlsl::Loc;
use dxil_hlsl::symbols::{Code, Source, VariableKind};
use dxil_ir::{Function, Name, Origin};
use rustc_hash::FxHashMap;

use super::sites::Site;

/// A frame is known by [`Origin::frame`].
pub(super) struct Frames<'a> {
    pub source: &'a Source,
    /// Each frame's code, and the origin of its call.
    pub list: Vec<(Option<&'a Code>, Origin)>,
    sites: &'a mut Vec<Site<Loc>>,
    known: FxHashMap<Origin, Option<u32>>,
    /// By the frame and the variable.
    declarations: FxHashMap<(usize, u32), Option<u32>>,
}

impl<'a> Frames<'a> {
    pub fn new(function: &Function, source: &'a Source, sites: &'a mut Vec<Site<Loc>>) -> Self {
        let code = |name: &str| source.code.get(name).map(|it| &**it);
        // An export has been given its symbol, which the front end doesn't know.
        let name = function.name();
        let own = code(name).or_else(|| code(name.split_once("@@")?.1));
        let frame = |(name, call): &(Name, Origin)| (code(name), *call);
        let inlined = function.body.inlined_calls().iter().map(frame);
        let list = [(own, Origin::default())].into_iter().chain(inlined).collect();
        let (known, declarations) = Default::default();
        Frames { source, list, sites, known, declarations }
    }

    /// The origin of the call that code of this origin was inlined at.
    pub fn call_of(&self, origin: Origin) -> Option<Origin> {
        (origin.frame() > 0).then(|| self.list[origin.frame()].1)
    }

    pub fn site(&mut self, origin: Origin) -> Option<u32> {
        if let Some(&known) = self.known.get(&origin) {
            return known;
        }
        let calls = std::iter::successors(Some(origin), |&it| self.call_of(it));
        let unknown = Vec::from_iter(calls.take_while(|it| !self.known.contains_key(it)));
        for origin in unknown.into_iter().rev() {
            let site = self.find(origin).map(|site| self.add(site));
            self.known.insert(origin, site);
        }
        self.known[&origin]
    }

    /// Where a variable is shown when code of this origin assigns it.
    pub fn declaration(&mut self, origin: Origin, variable: u32) -> Option<u32> {
        let it = self.source.symbols.variables.get(variable as usize)?;
        let VariableKind::Local { scope, .. } = it.kind else {
            // A static is shown as a variable of the outermost frame.
            return self.site(Origin::default());
        };
        if let Some(&known) = self.declarations.get(&(origin.frame(), variable)) {
            return known;
        }
        self.call_of(origin).map(|call| self.site(call));
        let site = self.caller(origin).map(|caller| Site { at: it.at, scope: Some(scope), caller });
        let site = site.map(|site| self.add(site));
        *self.declarations.entry((origin.frame(), variable)).or_insert(site)
    }

    fn add(&mut self, site: Site<Loc>) -> u32 {
        self.sites.push(site);
        self.sites.len() as u32 - 1
    }

    fn find(&self, origin: Origin) -> Option<Site<Loc>> {
        let (code, ordinal) =
            (self.list[origin.frame()].0?, origin.ordinal().unwrap_or(0) as usize);
        let scope =
            if code.is_synthetic { self.list[0].0?.scope } else { *code.scopes.get(ordinal)? };
        Some(Site {
            at: *code.places.get(ordinal)?,
            scope: Some(scope),
            caller: self.caller(origin)?,
        })
    }

    /// The site of the call is known. An entry is shown in place of the wrapper that calls it, with the
    /// statics' initializers.
    fn caller(&self, origin: Origin) -> Option<Option<u32>> {
        let (code, own) = (self.list[origin.frame()].0?, self.list[0].0?);
        match code.is_synthetic || code.scope == own.scope {
            true => Some(None),
            false => self.known[&self.call_of(origin)?].map(Some),
        }
    }
}
