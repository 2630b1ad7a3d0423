//! The report as one page, with no script and nothing to fetch.

use std::fmt::{self, Display, Write};

use tierwise::printable;

use super::report::{COMPACTION_HEADING, PromptList, Report, Row};
use crate::words::{SAME_TOKENS, count, dollars, percent, share};

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<title>Tierwise replay</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n<h1>Tierwise replay</h1>\n"
);
/// The height of a bar with its label, in pixels.
const BAR_PITCH: usize = 42;
const PROMPTS_IN_VIEW: usize = 5;

/// Text that stays text in a page.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0).chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            c => f.write_char(c),
        })
    }
}

/// One bar of a chart: the figure beside its name, and the class and size of each segment.
struct Bar {
    figure: String,
    segments: Vec<(&'static str, u64)>,
}

pub(super) fn render(report: &Report) -> Result<String, fmt::Error> {
    let mut out = HEAD.to_owned();
    writeln!(out, "<p class=\"soft\">{}</p>", Text(&report.scope()))?;
    if let Some(verdict) = report.verdict() {
        writeln!(out, "<p class=\"verdict\">{}</p>", Text(&verdict))?;
        writeln!(out, "<p class=\"soft\">{} {SAME_TOKENS}</p>", Text(&report.overhead_sentence()))?;
        if let Some(caution) = report.small_sample() {
            writeln!(out, "<p class=\"warnings\">{}</p>", Text(&caution))?;
        }
        out += "<div class=\"columns\">\n<section>\n";
        cost_chart(&mut out, report)?;
        out += "</section>\n<section>\n";
        mix_chart(&mut out, report)?;
        out += "</section>\n</div>\n";
        let [down, up, risky] = report.prompt_lists();
        out += "<div class=\"columns\">\n<section>\n";
        prompts(&mut out, &down)?;
        out += "</section>\n<section>\n";
        prompts(&mut out, &up)?;
        out += "</section>\n</div>\n";
        prompts(&mut out, &risky)?;
        table(&mut out, "In figures", &report.table())?;
        table(&mut out, COMPACTION_HEADING, &report.compaction_table())?;
        table(&mut out, "Spent, and tokens", &report.spending_table())?;
        for (title, lines) in report.split.tables(Some(report.preset.as_str())) {
            table(&mut out, title, &lines)?;
        }
    }
    list(&mut out, "Warnings", &report.warnings())?;
    list(&mut out, "Method", &report.notes())?;
    if report.verdict().is_some() {
        write!(out, "<p class=\"next\"><b>Next:</b> ")?;
        for (index, part) in report.next_step().split('`').enumerate() {
            let tag = if index % 2 == 0 { "span" } else { "code" };
            write!(out, "<{tag}>{}</{tag}>", Text(part))?;
        }
        writeln!(out, "</p>")?;
    }
    Ok(out + "</html>\n")
}

fn cost_chart(out: &mut String, report: &Report) -> fmt::Result {
    let most = report.rows().iter().map(|(_, row)| row.cost.micro_dollars()).max().unwrap_or_default();
    chart(out, "Cost", report, most, |name, row| {
        let class = match name.parse() {
            Ok(preset) if report.preset == preset => "chosen",
            Ok(_) => "preset",
            Err(_) => "fixed",
        };
        Bar { figure: dollars(row.cost), segments: vec![(class, row.cost.micro_dollars())] }
    })
}

fn mix_chart(out: &mut String, report: &Report) -> fmt::Result {
    let prompts = report.counts.prompts;
    chart(out, &format!("Models, over {}", count(prompts, "prompt")), report, prompts, |_, row| {
        let shares: Vec<_> = row.mix.iter().map(|(rung, &n)| format!("{} {rung}", percent(n, prompts))).collect();
        Bar { figure: shares.join(", "), segments: row.mix.iter().map(|(rung, &n)| (rung.as_str(), n)).collect() }
    })?;
    out.push_str("<p class=\"soft\">");
    for rung in report.rungs() {
        let swatch = format!("<rect class=\"{rung}\" width=\"10\" height=\"10\"/>");
        write!(out, "<span class=\"key\"><svg width=\"10\" height=\"10\">{swatch}</svg> {rung}</span> ")?;
    }
    writeln!(out, "</p>")
}

/// Widths are percentages and there is no `viewBox`, so the bars fit a narrow screen and the labels keep their size.
fn chart(out: &mut String, title: &str, report: &Report, full: u64, bar: impl Fn(&str, &Row) -> Bar) -> fmt::Result {
    let rows = report.rows();
    let length = |size| {
        let hundredths = share(size, full, 10_000).unwrap_or_default();
        format!("{}.{:02}%", hundredths / 100, hundredths % 100)
    };
    let (title, height) = (Text(title), rows.len() * BAR_PITCH);
    writeln!(out, "<h2>{title}</h2>\n<svg role=\"img\" aria-label=\"{title}\" width=\"100%\" height=\"{height}\">")?;
    for (index, (name, row)) in rows.into_iter().enumerate() {
        let (Bar { figure, segments }, y) = (bar(name, row), index * BAR_PITCH + 14);
        writeln!(out, "<text y=\"{y}\">{}</text>", Text(name))?;
        writeln!(out, "<text x=\"100%\" y=\"{y}\" text-anchor=\"end\">{}</text>", Text(&figure))?;
        let mut before = 0;
        for (class, size) in segments {
            let (x, y, width) = (length(before), y + 5, length(size));
            writeln!(out, "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"14\"/>")?;
            before += size;
        }
    }
    writeln!(out, "</svg>")
}

/// The first few prompts are in view, and the rest unfold.
fn prompts(out: &mut String, list: &PromptList<'_>) -> fmt::Result {
    writeln!(out, "<h2>{}</h2>", Text(&list.heading))?;
    for (index, (caption, prompt)) in list.prompts.iter().enumerate() {
        if index == PROMPTS_IN_VIEW {
            writeln!(out, "<details><summary>Show {} more</summary>", list.prompts.len() - index)?;
        }
        writeln!(out, "<blockquote><div dir=\"auto\">{}</div>", Text(prompt))?;
        writeln!(out, "<p class=\"soft\">{}</p></blockquote>", Text(caption))?;
    }
    if let Some(more) = list.more_than(list.prompts.len()) {
        writeln!(out, "<p class=\"soft\">{more}</p>")?;
    }
    if list.prompts.len() > PROMPTS_IN_VIEW {
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn table(out: &mut String, title: &str, lines: &[Vec<String>]) -> fmt::Result {
    writeln!(out, "<h2>{title}</h2>\n<div class=\"scroll\"><table>")?;
    for (index, line) in lines.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        out.push_str("<tr>");
        line.iter().try_for_each(|cell| write!(out, "<{tag}>{}</{tag}>", Text(cell)))?;
        out.push_str("</tr>\n");
    }
    writeln!(out, "</table></div>")
}

fn list(out: &mut String, title: &str, items: &[String]) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>{title}</h2>\n<ul class=\"{}\">", title.to_ascii_lowercase())?;
    items.iter().try_for_each(|item| writeln!(out, "<li>{}</li>", Text(item)))?;
    writeln!(out, "</ul>")
}
