//! What one session has asked for, which also decides about topics that are added later.

use std::collections::HashMap;

use gateway_diffusion::Selector;

/// The latest selector that matches a path decides. Plain paths are kept apart, since a client may name
/// every topic by one.
#[derive(Default)]
pub(super) struct Selections {
    paths: HashMap<String, Choice>,
    patterns: Vec<(Selector, Choice)>,
    made: u64,
}

#[derive(Clone, Copy)]
struct Choice {
    order: u64,
    subscribes: bool,
}

impl Selections {
    pub fn choose(&mut self, selector: &Selector, subscribes: bool) {
        self.made += 1;
        let choice = Choice { order: self.made, subscribes };
        if let Some(path) = selector.as_path() {
            self.paths.insert(path.to_owned(), choice);
        } else {
            self.patterns.retain(|(earlier, _)| earlier.as_str() != selector.as_str());
            self.patterns.push((selector.clone(), choice));
        }
    }

    pub fn cover(&self, path: &str) -> bool {
        let by_pattern = self.patterns.iter().rev().find(|(selector, _)| selector.matches(path));
        let choices = by_pattern.map(|(_, choice)| choice).into_iter().chain(self.paths.get(path));
        choices.max_by_key(|choice| choice.order).is_some_and(|choice| choice.subscribes)
    }
}
