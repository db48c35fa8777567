use super::{Course, Goal, link::Link};
use crate::training::Options;
use rkbs_kernel::Result;
pub(super) struct Rehearsal;
pub(super) struct Rehearsed {
    pub factor: f64,
    pub link: Link,
}
impl Rehearsal {
    pub fn plan(_: &Course, _: Goal, _: &Options) -> Result<Self> {
        Ok(Self)
    }
    pub fn run(&self) -> Result<Rehearsed> {
        Ok(Rehearsed { factor: 1.0, link: Link::identity() })
    }
}
