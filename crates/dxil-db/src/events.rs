//! Which queries ran, from salsa's own events.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use salsa::{Database, DatabaseKeyIndex, Event, EventKind};

use crate::queries::recall;

#[derive(Default)]
pub(crate) struct EventLog(Mutex<Vec<DatabaseKeyIndex>>);

impl EventLog {
    #[inline]
    pub(crate) fn record(&self, event: &Event) {
        if let EventKind::WillExecute { database_key } = event.kind {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(database_key);
        }
    }

    /// The runs since the last call.
    pub(crate) fn take(&self) -> Vec<DatabaseKeyIndex> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// How often each query ran in one compile.
///
/// The names `parse_function`, `lower_function`, `stage_validity`, `filter_metadata` and
/// `part_bytes` are stable. The others may change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executed(Vec<(String, u64)>);

impl Executed {
    /// The queries that ran, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, count)| (name.as_str(), *count))
    }

    /// 0 for a query that didn't run.
    pub fn count(&self, query: &str) -> u64 {
        self.iter().find(|(name, _)| *name == query).map_or(0, |(_, count)| count)
    }

    /// `others` are of the front end's database.
    pub(crate) fn count_runs(
        db: &dyn Database,
        runs: &[DatabaseKeyIndex],
        others: Vec<(String, u64)>,
    ) -> Executed {
        let mut counts = FxHashMap::<_, u64>::default();
        runs.iter().for_each(|run| *counts.entry(run.ingredient_index()).or_default() += 1);
        let named =
            counts.into_iter().map(|(query, n)| (db.ingredient_debug_name(query).into(), n));
        let mut sums = BTreeMap::<String, u64>::new();
        named.chain(others).for_each(|(name, count)| *sums.entry(name).or_default() += count);
        Executed(
            sums.into_iter().filter(|(name, _)| !name.starts_with(recall::QUERY_PREFIX)).collect(),
        )
    }
}
