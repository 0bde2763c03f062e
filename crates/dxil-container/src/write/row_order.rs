//! The order in which Microsoft's validator leaves a signature's rows.
//!
//! It sorts them with C++'s unstable `std::sort` and compares bytes, and two rows of one name in one
//! register are equal to it. So this makes the exchanges that Microsoft's C++ library makes: a
//! three-way quicksort down to short runs, whose order is then stable.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::Range;

const SHORT_RUN: usize = 32;
/// In a longer run than this, the pivot is the median of three medians.
const MEDIAN_OF_THREE_RUN: usize = 41;

/// That library turns to heapsort after ten or more bad pivots, which takes a contrived order.
pub(super) fn sort_by_key<T, K: Ord>(items: &mut [T], key: &impl Fn(&T) -> K) {
    if items.len() <= SHORT_RUN {
        return items.sort_by_key(key);
    }
    let mut run = Run { items, compare: |a: &T, b: &T| key(a).cmp(&key(b)) };
    let pivot = run.choose_pivot();
    let equal = run.partition(pivot);
    sort_by_key(&mut items[..equal.start], key);
    sort_by_key(&mut items[equal.end..], key);
}

struct Run<'a, T, F> {
    items: &'a mut [T],
    compare: F,
}

impl<T, F: Fn(&T, &T) -> Ordering> Run<'_, T, F> {
    fn order(&self, a: usize, b: usize) -> Ordering {
        (self.compare)(&self.items[a], &self.items[b])
    }

    /// Brings it to the middle.
    fn choose_pivot(&mut self) -> usize {
        let len = self.items.len();
        let (middle, last, step) =
            (len / 2, len - 1, if len > MEDIAN_OF_THREE_RUN { len / 8 } else { 0 });
        let centres = [step, middle, last - step];
        centres.into_iter().for_each(|at| self.sort_three([at - step, at, at + step]));
        self.sort_three(centres);
        middle
    }

    fn sort_three(&mut self, [a, b, c]: [usize; 3]) {
        for (low, high) in [(a, b), (b, c), (a, b)] {
            if self.order(low, high) == Greater {
                self.items.swap(low, high);
            }
        }
    }

    /// Returns where the pivot's equals end up. They grow as a block, within the `placed` stretch.
    fn partition(&mut self, pivot: usize) -> Range<usize> {
        let (len, mut equal) = (self.items.len(), pivot..pivot + 1);
        let mut placed = equal.clone();
        loop {
            while placed.end < len && self.order(placed.end, equal.start) != Less {
                if self.order(placed.end, equal.start) == Equal {
                    self.items.swap(equal.end, placed.end);
                    equal.end += 1;
                }
                placed.end += 1;
            }
            while placed.start > 0 && self.order(placed.start - 1, equal.start) != Greater {
                placed.start -= 1;
                if self.order(placed.start, equal.start) == Equal {
                    equal.start -= 1;
                    self.items.swap(equal.start, placed.start);
                }
            }
            // An item on the wrong side changes places with another such, or the block makes way.
            match (placed.start > 0, placed.end < len) {
                (false, false) => return equal,
                (true, true) => {
                    self.items.swap(placed.start - 1, placed.end);
                    placed = placed.start - 1..placed.end + 1;
                }
                (false, true) => {
                    if equal.end != placed.end {
                        self.items.swap(equal.start, equal.end);
                    }
                    self.items.swap(equal.start, placed.end);
                    (equal, placed.end) = (equal.start + 1..equal.end + 1, placed.end + 1);
                }
                (true, false) => {
                    (equal, placed.start) = (equal.start - 1..equal.end - 1, placed.start - 1);
                    self.items.swap(placed.start, equal.start);
                    self.items.swap(equal.start, equal.end);
                }
            }
        }
    }
}
