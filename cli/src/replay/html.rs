//! The report as one page, with no script and nothing to fetch. The markup is in `templates/replay.html`.

use askama::Template;
use tierwise::internal::printable;

use super::report::{COMPACTION_HEADING, Report, Row};
use crate::words::{ESTIMATED_WORK, count, dollars, percent, share};

#[derive(Template)]
#[template(path = "replay.html")]
struct Page<'a> {
    report: &'a Report,
    cost_bars: Vec<Bar>,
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
    let mix_title = format!("Models, over {}", count(report.counts.prompts, "prompt"));
    Page { report, cost_bars: cost_bars(report), mix_title, mix_bars: mix_bars(report) }.render()
}

fn cost_bars(report: &Report) -> Vec<Bar> {
    let most = report.rows().iter().map(|(_, row)| row.cost.micro_dollars()).max().unwrap_or_default();
    let bar = |(name, row): (&'static str, &Row)| {
        let class = match name.parse() {
            Ok(preset) if report.preset == preset => "chosen",
            Ok(_) => "preset",
            Err(_) => "fixed",
        };
        Bar { name, figure: dollars(row.cost), segments: segments([(class, row.cost.micro_dollars())], most) }
    };
    report.rows().into_iter().map(bar).collect()
}

fn mix_bars(report: &Report) -> Vec<Bar> {
    let prompts = report.counts.prompts;
    let bar = |(name, row): (&'static str, &Row)| {
        let shares: Vec<_> = row.mix.iter().map(|(rung, &n)| format!("{} {rung}", percent(n, prompts))).collect();
        let sizes = row.mix.iter().map(|(rung, &n)| (rung.as_str(), n));
        Bar { name, figure: shares.join(", "), segments: segments(sizes, prompts) }
    };
    report.rows().into_iter().map(bar).collect()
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
