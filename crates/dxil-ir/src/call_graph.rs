//! Walking calls without recursing.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// What `roots` reach, each after its callees, but for those whose `callees` are `None`.
/// The `Err` is the first cycle, which ends with the function that it starts with.
pub fn postorder<F: Clone + Eq + Hash>(
    roots: Vec<F>,
    mut callees: impl FnMut(&F) -> Option<Vec<F>>,
) -> Result<Vec<F>, Vec<F>> {
    let (mut is_finished, mut order) = (FxHashMap::default(), Vec::new());
    let mut path = vec![(None, roots.into_iter())];
    while let Some((caller, pending)) = path.last_mut() {
        let Some(callee) = pending.next() else {
            is_finished.extend(caller.clone().map(|it| (it, true)));
            order.extend(path.pop().and_then(|(caller, _)| caller));
            continue;
        };
        match is_finished.get(&callee) {
            Some(true) => {}
            Some(false) => {
                let cycle = path.into_iter().flat_map(|it| it.0).skip_while(|it| *it != callee);
                return Err(cycle.chain([callee.clone()]).collect());
            }
            None => {
                let next = callees(&callee);
                is_finished.insert(callee.clone(), next.is_none());
                path.extend(next.map(|it| (Some(callee), it.into_iter())));
            }
        }
    }
    Ok(order)
}
