//! Which stages may read and write a field of a ray's payload.

/// A hex digit for each of [`STAGES`](Self::STAGES), as DXIL has it: 1 is to read and 2 to write.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PayloadAccess(pub u32);

const CALLER: usize = 0;
const ANY_HIT: usize = 3;

impl PayloadAccess {
    pub const STAGES: [&str; 4] = ["caller", "closesthit", "miss", "anyhit"];

    pub fn allow(&mut self, stage: usize, is_write: bool) {
        self.0 |= 1 << (4 * stage + usize::from(is_write));
    }

    pub fn allows(self, stage: usize, is_write: bool) -> bool {
        self.0 & 1 << (4 * stage + usize::from(is_write)) != 0
    }

    /// Of a stage that reads what none before it writes, or the other way round.
    pub fn problem(self) -> Option<String> {
        let flows = |from, to| {
            self.allows(from, true)
                && self.allows(to, false)
                && (from == CALLER || from == ANY_HIT || to == CALLER)
        };
        Self::STAGES.iter().enumerate().find_map(|(stage, name)| {
            if self.allows(stage, false) && !(0..4).any(|from| flows(from, stage)) {
                Some(format!("is read by `{name}`, but no earlier stage writes it"))
            } else {
                (self.allows(stage, true) && !(0..4).any(|to| flows(stage, to)))
                    .then(|| format!("is written by `{name}`, but no later stage reads it"))
            }
        })
    }
}
