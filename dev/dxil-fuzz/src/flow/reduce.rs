//! Cuts a program down, a statement at a time.

use super::syntax::{Program, Stmt};

impl Program {
    /// Drops each statement without which `still_fails` holds.
    pub fn reduce(&mut self, mut still_fails: impl FnMut(&Program) -> bool) {
        let mut index = 0;
        loop {
            let (mut smaller, mut rest) = (self.clone(), index);
            // A function keeps its last statement, which returns.
            if !smaller.functions.iter_mut().any(|body| remove(body, 1, &mut rest)) {
                return;
            }
            if still_fails(&smaller) { *self = smaller } else { index += 1 }
        }
    }
}

/// Removes the statement that comes after `index` others, and says whether there is one.
fn remove(stmts: &mut Vec<Stmt>, kept: usize, index: &mut usize) -> bool {
    (0..stmts.len() - kept).any(|position| {
        let Some(rest) = index.checked_sub(1) else {
            stmts.remove(position);
            return true;
        };
        *index = rest;
        match &mut stmts[position] {
            Stmt::If { then, otherwise, .. } => {
                remove(then, 0, index) || remove(otherwise, 0, index)
            }
            Stmt::Loop { body, .. } => remove(body, 0, index),
            // Without its last statement, a case would fall into the next.
            Stmt::Switch(_, cases) => {
                cases.iter_mut().any(|(_, body)| !body.is_empty() && remove(body, 1, index))
            }
            _ => false,
        }
    })
}
