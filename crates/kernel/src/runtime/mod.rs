//! Running tasks: one owner for each decides, commits, publishes, and then acts.

mod deadline;
mod effects;
mod feed;
mod harness;
mod jobs;
mod live;
mod loaded;
mod owner;
mod owners;
pub mod records;
mod relay;
mod round;
mod update;

pub use self::{
    feed::{Burst, Watch},
    harness::{Harness, Wait},
    update::{Activity, Update},
};
