//! The markers of `clients.txt`, by their sort.

use std::sync::LazyLock;

word_enum! {
    /// What a marker stands for. The file explains each.
    pub(super) enum Marker {
        Only = "only",
        Own = "own",
        Context = "context",
        Preface = "preface",
        Client = "client",
        Result = "result",
        Interruption = "interruption",
        Summary = "summary",
        Unfinished = "unfinished",
        Closing = "closing",
        Asks = "asks",
        Question = "question",
        Approval = "approval",
        Answered = "answered",
        Said = "said",
        Plan = "plan",
        Act = "act",
        Label = "label",
        Labelled = "labelled",
    }
}

static MARKERS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let rows = || include_str!("../../../data/clients.txt").lines().filter_map(|row| row.split_once(": "));
    let of_sort = |sort: &Marker| {
        rows().filter(|(name, _)| *name == sort.as_str()).map(|(_, marker)| marker.replace("\\n", "\n")).collect()
    };
    Marker::ALL.iter().map(of_sort).collect()
});

impl Marker {
    pub(super) fn all(self) -> impl Iterator<Item = &'static str> {
        MARKERS[self as usize].iter().map(String::as_str)
    }

    pub(super) fn lists(self, name: &str) -> bool {
        self.all().any(|marker| marker == name)
    }

    pub(super) fn opens(self, text: &str) -> bool {
        self.all().any(|marker| text.starts_with(marker))
    }

    pub(super) fn is_in(self, text: &str) -> bool {
        self.all().any(|marker| text.contains(marker))
    }

    /// Where the first of them starts in the text.
    pub(super) fn find(self, text: &str) -> Option<usize> {
        // `contains` is several times quicker than `find`, and most texts have no marker.
        self.all().filter(|marker| text.contains(marker)).filter_map(|marker| text.find(marker)).min()
    }
}
