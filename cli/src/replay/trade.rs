//! Lays out the chart of cost against expected quality.

use super::report::{Report, Row};
use crate::words::{dollars, float, points};

/// The chart's size on a narrow screen, in pixels. Labels that do not collide there do not anywhere.
const NARROW: (f64, f64) = (260.0, 340.0);
const LETTER: (f64, f64) = (7.0, 14.0);

pub(super) struct Trade {
    pub points: Vec<Point>,
    pub cost_ticks: Vec<(String, String)>,
    pub quality_ticks: Vec<(String, String)>,
}

pub(super) struct Point {
    pub name: String,
    pub class: &'static str,
    pub caption: String,
    pub x: String,
    pub y: String,
    /// How far under the point its name stands, and its anchor. Absent if there is no room.
    pub label: Option<(i32, &'static str)>,
}

/// An axis from one round number to another.
struct Axis {
    low: f64,
    step: f64,
    steps: u32,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone, least_span: f64) -> Self {
        let (min, max) = (values.clone().fold(0.0, f64::min), values.fold(0.0, f64::max));
        let rough = (max - min).max(least_span) / 4.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|&it| it >= rough).unwrap_or(10.0 * power);
        let low = (min / step).floor() * step;
        Self { low, step, steps: (1..10).find(|&steps| low + f64::from(steps) * step >= max).unwrap_or(10) }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value - self.low) / (self.step * f64::from(self.steps))
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|step| self.low + f64::from(step) * self.step)
    }

    fn decimals(&self) -> usize {
        [1.0, 0.1, 0.01].iter().filter(|&&unit| self.step < unit).count()
    }
}

impl Trade {
    pub(super) fn of(report: &Report) -> Self {
        let presets = report.presets.iter().map(|(preset, row)| (preset.to_string(), "chosen", row));
        let fixed = report.fixed.iter().map(|fixed| (fixed.name(), "fixed", &fixed.row));
        let rows: Vec<_> =
            [("yours".to_owned(), "own", &report.same_rungs)].into_iter().chain(presets).chain(fixed).collect();
        let cost = |row: &Row| float(row.cost.micro_dollars()) / 1e6;
        let costs = Axis::over(rows.iter().map(|(.., row)| cost(row)), 0.004);
        let qualities = Axis::over(rows.iter().map(|(.., row)| row.quality), 1.0);
        let places: Vec<_> =
            rows.iter().map(|(.., row)| (costs.place(cost(row)), 1.0 - qualities.place(row.quality))).collect();

        let mut taken: Vec<_> =
            places.iter().map(|(x, y)| [x * NARROW.0 - 4.0, x * NARROW.0 + 4.0, y * NARROW.1]).collect();
        let points = rows.into_iter().zip(&places).map(|((name, class, row), &(x, y))| Point {
            caption: format!("{name}: {}, {} points", dollars(row.cost), points(row.quality)),
            label: place_label(&name, (x * NARROW.0, y * NARROW.1), &mut taken),
            x: percent(x),
            y: percent(y),
            name,
            class,
        });
        let cost_tick = |at: f64| (percent(costs.place(at)), format!("${at:.0$}", costs.decimals()));
        let quality_tick = |at: f64| (percent(1.0 - qualities.place(at)), format!("{at:.0$}", qualities.decimals()));
        Self {
            points: points.collect(),
            cost_ticks: costs.ticks().map(cost_tick).collect(),
            quality_ticks: qualities.ticks().map(quality_tick).collect(),
        }
    }
}

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// The nearest free place above or under a point. `taken` has the left, the right and the middle of each thing drawn.
fn place_label(name: &str, (x, y): (f64, f64), taken: &mut Vec<[f64; 3]>) -> Option<(i32, &'static str)> {
    let width = float(name.len() as u64) * LETTER.0;
    let anchors = [("middle", x - width / 2.0), ("start", x), ("end", x - width)];
    let places = [-11, 20, -25, 34].into_iter().flat_map(|dy| anchors.map(|(anchor, left)| (dy, anchor, left)));
    let mut boxes = places.map(|(dy, anchor, left)| (dy, anchor, [left, left + width, y + f64::from(dy) - 4.0]));
    let (dy, anchor, free) = boxes.find(|(.., [left, right, middle])| {
        let collides = |[from, to, at]: &[f64; 3]| left < to && from < right && (middle - at).abs() < LETTER.1;
        *left >= 0.0 && *right <= NARROW.0 + 10.0 && *middle < NARROW.1 && !taken.iter().any(collides)
    })?;
    taken.push(free);
    Some((dy, anchor))
}
