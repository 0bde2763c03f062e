//! Queries whose answer depends on some of what came before: a few macros, or a few names.
//!
//! Which ones is known only afterwards, so they can't be in the key. A query borrows the state of
//! whoever asks first, and lists what it read there. A later asker goes through that list. At the
//! first thing that differs, it adds its own value to the key and asks again. The keys so form a
//! decision tree, in which all who agree on what was read reach one answer.

use std::any::Any;
use std::cell::RefCell;

use salsa::Database;
use xxhash_rust::xxh3::xxh3_128;

use crate::Name;

/// About how many bytes an answer takes, apart from its lists.
pub(crate) const WEIGHT: usize = 512;

#[salsa::interned]
pub(crate) struct Key<'db> {
    digest: u128,
}

/// A name, and a number that stands for what it meant.
pub(crate) type Read = (Name, u64);

/// What a query borrows.
pub(crate) trait State: Any + Default {
    type Answer;

    /// The first thing that `answer` read and that is otherwise here, as it is here.
    fn first_difference(&self, answer: &Self::Answer) -> Option<Read>;
}

thread_local! {
    static LENT: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

/// The answer of `query` that holds in `state`. `digest` covers all else that the query depends on.
pub(crate) fn ask<'db, S: State>(
    db: &'db dyn Database,
    query: fn(&'db dyn Database, Key<'db>) -> &'db S::Answer,
    mut digest: u128,
    state: &mut S,
) -> &'db S::Answer {
    loop {
        LENT.set(Some(Box::new(std::mem::take(state))));
        let answer = query(db, Key::new(db, digest));
        *state = *LENT.take().and_then(|it| it.downcast().ok()).expect("it was lent above");
        let Some((name, value)) = state.first_difference(answer) else { return answer };
        digest = extend(digest, [name.index() as u64, value]);
    }
}

/// Within a query, the state of its asker. All that the query reads must be left as it was.
pub(crate) fn with_state<S: State, T>(work: impl FnOnce(&mut S) -> T) -> T {
    LENT.with_borrow_mut(|lent| {
        work(lent.as_mut().and_then(|it| it.downcast_mut()).expect("`ask` runs the query"))
    })
}

/// Of names, each with two bits more. Like them, it holds only within the process.
pub(crate) fn digest(names: impl Iterator<Item = (Name, u8)>) -> u128 {
    let word =
        |(name, bits): (Name, u8)| ((name.index() as u32) << 2 | u32::from(bits)).to_le_bytes();
    xxh3_128(Vec::from_iter(names.map(word)).as_flattened())
}

pub(crate) fn extend(digest: u128, [high, low]: [u64; 2]) -> u128 {
    let more = u128::from(high) << 64 | u128::from(low);
    xxh3_128([digest, more].map(u128::to_le_bytes).as_flattened())
}
