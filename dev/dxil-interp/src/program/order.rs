//! The order in which a wave runs blocks, which decides where its lanes meet again.
//!
//! Lanes wait at a block until no lane is at an earlier one. A loop's blocks come before all that
//! follows the loop, and a back edge waits at the loop's end. So lanes run a block together if they
//! reach it in the same trip of each natural loop around it.

/// Blocks are numbered from the entry, which is 0.
pub struct Order {
    /// In reverse postorder.
    positions: Vec<usize>,
    /// For each block, its rank and the rank of the end of the loop that it heads.
    ranks: Vec<[u32; 2]>,
}

impl Order {
    pub fn new(successors: &[Vec<usize>]) -> Order {
        let order = reverse_postorder(successors);
        let mut positions = vec![0; successors.len()];
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
            successors[block].iter().for_each(|&next| predecessors[next].push(block));
        }
        // The positions of the headers around each block, from the outermost.
        let mut loops = vec![Vec::new(); successors.len()];
        for (position, &header) in order.iter().enumerate() {
            let mut work = predecessors[header].clone();
            while let Some(block) = work.pop() {
                if positions[block] >= position && loops[block].last() != Some(&position) {
                    loops[block].push(position);
                    work.extend(predecessors[block].iter().filter(|_| block != header));
                }
            }
        }
        let key = |block: usize, last| [&loops[block][..], &[last]].concat();
        let keys = |&block: &usize| {
            [(key(block, positions[block]), block, 0), (key(block, usize::MAX), block, 1)]
        };
        let mut keys: Vec<_> = order.iter().flat_map(keys).collect();
        keys.sort();
        let mut ranks = vec![[0; 2]; successors.len()];
        for (rank, (_, block, end)) in (1..).zip(keys) {
            ranks[block][end] = rank;
        }
        Order { positions, ranks }
    }

    /// Above 0.
    pub fn rank(&self, from: usize, to: usize) -> u32 {
        self.ranks[to][usize::from(self.positions[to] <= self.positions[from])]
    }
}

fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; successors.len()]);
    let mut path = vec![(0, successors[0].iter().rev())];
    seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => path.push((next, successors[next].iter().rev())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
