//! The report as one page, with no script and nothing to fetch. The markup is in `templates/replay.html`.

use askama::Template;
use tierwise::internal::printable;

use super::advice::Advice;
use super::report::{Report, Row};
use super::trade::Trade;
use crate::charts::Timeline;
use crate::words::{count, percent, share};

#[derive(Template)]
#[template(path = "replay.html")]
struct Page<'a> {
    report: &'a Report,
    advice: Option<Advice>,
    trade: Trade,
    timeline: Option<Timeline>,
    mix_title: String,
    mix_bars: Vec<Bar>,
}

struct Bar {
    name: &'static str,
    figure: String,
    segments: Vec<Segment>,
}

/// A part of a bar, placed in percentages of the chart's width.
struct Segment {
    class: &'static str,
    x: String,
    width: String,
}

pub(super) fn render(report: &Report) -> askama::Result<String> {
    Page {
        report,
        advice: Advice::of(report),
        trade: Trade::of(report),
        timeline: Timeline::new(&report.split.days, report.preset.as_str(), |costs| costs.routed),
        mix_title: format!("Models, over {}", count(report.counts.prompts, "prompt")),
        mix_bars: mix_bars(report),
    }
    .render()
}

fn mix_bars(report: &Report) -> Vec<Bar> {
    let prompts = report.counts.prompts;
    let bar = |(name, row): (&'static str, &Row)| {
        let shares: Vec<_> = row.mix.iter().map(|(rung, &n)| format!("{} {rung}", percent(n, prompts))).collect();
        let sizes = row.mix.iter().map(|(rung, &n)| (rung.as_str(), n));
        Bar { name, figure: shares.join(", "), segments: segments(sizes, prompts) }
    };
    let presets = report.presets.iter().map(|(preset, row)| (preset.as_str(), row));
    [("your setting", &report.same_rungs)].into_iter().chain(presets).map(bar).collect()
}

/// Lays sizes end to end, in a chart whose width stands for `full`.
fn segments(sizes: impl IntoIterator<Item = (&'static str, u64)>, full: u64) -> Vec<Segment> {
    let length = |size| {
        let hundredths = share(size, full, 10_000).unwrap_or_default();
        format!("{}.{:02}%", hundredths / 100, hundredths % 100)
    };
    let mut before = 0;
    let mut segments = Vec::new();
    for (class, size) in sizes {
        segments.push(Segment { class, x: length(before), width: length(size) });
        before += size;
    }
    segments
}
