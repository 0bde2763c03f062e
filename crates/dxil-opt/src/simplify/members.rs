//! Taking a member of a vector or aggregate from where it was put in.

use dxil_ir::{Constant, Flags, Op, Value};

use super::Simplifier;

/// How many insertions and shuffles a member is followed through.
const MAX_STEPS: usize = 256;

impl Simplifier<'_> {
    pub(super) fn extract(&mut self, inst: Value) -> Option<Value> {
        let data = &self.body[inst];
        let (ty, mut whole) = (data.ty, data.args[0]);
        let mut index = match data.op {
            Op::ExtractValue(index) => index,
            _ if !self.is_constant(data.args[1]) => return self.load_lane(whole, data.args[1]),
            _ => self.body.as_u32(data.args[1])?,
        };
        let start = whole;
        for _ in 0..MAX_STEPS {
            let data = &self.body[whole];
            let inserted_at = match data.op {
                Op::Const(id) => {
                    let member = self.body[id].member(index.into())?;
                    return Some(self.body.add_constant(member));
                }
                Op::ShuffleVector => {
                    let pick = self.body.as_constant(data.args[2])?.member(index.into())?;
                    let Some(pick) = pick.as_int().map(|it| it as u32) else {
                        return Some(self.body.add_constant(Constant::poison(ty)));
                    };
                    let width = self.body.ty(data.args[0]).lanes();
                    (whole, index) = (data.args[usize::from(pick >= width)], pick % width);
                    continue;
                }
                Op::InsertValue(at) => Some(at),
                Op::InsertElement => self.body.as_u32(data.args[2]),
                _ => None,
            };
            match inserted_at {
                Some(at) if at == index => return Some(data.args[1]),
                Some(_) => whole = data.args[0],
                None if whole == start => return None,
                None if self.body.ty(whole).is_vector() => {
                    let index = self.body.add_constant(Constant::i32(index));
                    return Some(self.emit(
                        Op::ExtractElement,
                        ty,
                        &[whole, index],
                        Flags::empty(),
                    ));
                }
                None => {
                    return Some(self.emit(Op::ExtractValue(index), ty, &[whole], Flags::empty()));
                }
            }
        }
        None
    }
}
