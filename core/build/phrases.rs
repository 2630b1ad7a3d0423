//! Builds a trie over word ids, whose values say which lists hold a phrase.

use std::collections::BTreeMap;

use crate::lists::Lists;
use crate::spelling::{EMPTY, mix};
use crate::vocabulary::Vocabulary;
use crate::{Result, table_source};

/// A trie whose first nodes are the words themselves.
pub struct Phrases {
    /// For each node: its index in `sets`, and whether a longer phrase goes on from it.
    nodes: Vec<(usize, bool)>,
    edges: Vec<(u64, u16)>,
    /// The distinct sets of lists, one bit a list. The first is empty.
    pub sets: Vec<u128>,
}

impl Phrases {
    pub fn new(lists: &Lists, vocabulary: &Vocabulary) -> Result<Self> {
        let mut nodes = vec![(0_u128, false); vocabulary.len()];
        let mut edges = BTreeMap::new();
        for (bit, entries) in (0..).zip(lists.0.values()) {
            for entry in entries {
                let mut node = vocabulary.id(&entry.words[0]);
                for word in &entry.words[1..] {
                    nodes[usize::from(node)].1 = true;
                    let fresh = u16::try_from(nodes.len())?;
                    node = *edges.entry(mix(mix(EMPTY, node.into()), vocabulary.id(word).into())).or_insert(fresh);
                    if node == fresh {
                        nodes.push((0, false));
                    }
                }
                nodes[usize::from(node)].0 |= 1_u128.checked_shl(bit).ok_or("too many word lists")?;
            }
        }
        let mut sets: Vec<_> = nodes.iter().map(|node| node.0).collect();
        sets.sort_unstable();
        sets.dedup();
        let nodes = nodes.iter().map(|&(set, branches)| (sets.partition_point(|&other| other < set), branches));
        Ok(Self { nodes: nodes.collect(), edges: edges.into_iter().collect(), sets })
    }

    pub fn source(&self) -> String {
        format!("Phrases {{ nodes: &{:?}, edges: {} }}", self.nodes, table_source(&self.edges))
    }
}
