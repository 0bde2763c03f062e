//! The order in which DXC's validator leaves rows that compare equal.
//!
//! It sorts a signature with C++'s unstable `std::sort` and compares bytes, and two rows of one name
//! in one register are equal to it. So this makes the same exchanges as the introsort of GCC's
//! library: quicksort down to short runs, then one stable pass.

const SHORT_RUN: usize = 16;

pub(super) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    split_into_runs(items, &|a, b| key(a) < key(b));
    items.sort_by_key(key);
}

/// The original turns to heapsort after `2 log n` bad pivots, which takes a contrived order.
fn split_into_runs<T>(mut items: &mut [T], less: &impl Fn(&T, &T) -> bool) {
    while items.len() > SHORT_RUN {
        items.swap(0, median_of_three(items, less));
        let cut = partition_around_first(items, less);
        let (left, right) = items.split_at_mut(cut);
        split_into_runs(right, less);
        items = left;
    }
}

fn median_of_three<T>(items: &[T], less: &impl Fn(&T, &T) -> bool) -> usize {
    let (first, middle, last) = (1, items.len() / 2, items.len() - 1);
    let is_less = |a: usize, b: usize| less(&items[a], &items[b]);
    let (low, high) = if is_less(first, middle) { (first, middle) } else { (middle, first) };
    match () {
        () if is_less(high, last) => high,
        () if is_less(low, last) => last,
        () => low,
    }
}

/// Returns where the right side starts. The median keeps both scans within bounds.
fn partition_around_first<T>(items: &mut [T], less: &impl Fn(&T, &T) -> bool) -> usize {
    let (mut left, mut right) = (1, items.len());
    loop {
        while less(&items[left], &items[0]) {
            left += 1;
        }
        right -= 1;
        while less(&items[0], &items[right]) {
            right -= 1;
        }
        if left >= right {
            return left;
        }
        items.swap(left, right);
        left += 1;
    }
}
