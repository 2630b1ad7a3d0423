//! Builds a trie over word ids, whose values say which lists hold a phrase.

use std::collections::{BTreeMap, BTreeSet};

use crate::lists::Lists;
use crate::spelling::{EMPTY, follower_bit, mix};
use crate::vocabulary::Vocabulary;
use crate::{Result, table_source};

/// A set of lists, by their place among the names.
pub type ListSet = BTreeSet<usize>;

/// A trie whose first nodes are the words themselves.
pub struct Phrases {
    /// For each node: its index in `sets`, and the bits of the words by which longer phrases go on from it.
    nodes: Vec<(usize, u32)>,
    edges: Vec<(u64, u16)>,
    /// The distinct sets of lists. The first is empty.
    pub sets: Vec<ListSet>,
}

impl Phrases {
    pub fn new(lists: &Lists, vocabulary: &Vocabulary) -> Result<Self> {
        let mut nodes = vec![(ListSet::new(), 0); vocabulary.len()];
        let mut edges = BTreeMap::new();
        for (list, entries) in lists.0.values().enumerate() {
            for entry in entries {
                let mut node = vocabulary.id(&entry.words[0]);
                for word in &entry.words[1..] {
                    nodes[usize::from(node)].1 |= follower_bit(vocabulary.id(word));
                    let fresh = u16::try_from(nodes.len())?;
                    node = *edges.entry(mix(mix(EMPTY, node.into()), vocabulary.id(word).into())).or_insert(fresh);
                    if node == fresh {
                        nodes.push((ListSet::new(), 0));
                    }
                }
                nodes[usize::from(node)].0.insert(list);
            }
        }
        let mut sets: Vec<_> = nodes.iter().map(|node| node.0.clone()).collect();
        sets.sort_unstable();
        sets.dedup();
        let nodes = nodes.iter().map(|(set, followers)| (sets.partition_point(|other| other < set), *followers));
        Ok(Self { nodes: nodes.collect(), edges: edges.into_iter().collect(), sets })
    }

    pub fn source(&self) -> String {
        format!("Phrases {{ nodes: &{:?}, edges: {} }}", self.nodes, table_source(&self.edges))
    }
}
