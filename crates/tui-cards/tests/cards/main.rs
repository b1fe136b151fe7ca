//! Cards as a person sees and uses them.

mod confirmation;
mod examples;
mod harness;
mod inputs;
mod layout;
mod limits;
mod media;
mod preview;
mod rich;
mod terminal;
mod text;
mod updates;
