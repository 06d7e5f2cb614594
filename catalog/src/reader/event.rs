use serde_json::Value;

use super::tag::Tag;

#[derive(Debug)]
pub(crate) enum Event {
    Prose(String),
    /// An `updateComponents` for this surface has begun. Its components follow one by one.
    Components(String),
    Component(Value),
    /// A whole message. Components that came one by one are `{}` in it.
    Message(Value),
    /// What was meant as A2UI is not JSON.
    Broken(String),
    /// An outline has begun. Unless its tag deletes the surface, its lines and its end follow.
    Outline(Tag),
    Line(String),
    OutlineEnd,
}
