//! The first results of sources. A draft does no I/O, so it notes the calls that it lacks.

use std::cell::RefCell;

use crate::data_source::{Fetched, SourceCall};

#[derive(Debug, Default)]
pub(in crate::draft) struct Fetches {
    pub made: Vec<(SourceCall, Fetched)>,
    pub wanted: RefCell<Vec<SourceCall>>,
}

impl Fetches {
    pub fn get(&self, call: &SourceCall) -> Option<Fetched> {
        let found = self.made.iter().find(|(made, _)| made == call);
        if found.is_none() && !self.wanted.borrow().contains(call) {
            self.wanted.borrow_mut().push(call.clone());
        }
        found.map(|(_, fetched)| fetched.clone())
    }
}
