//! Curves with intervals, as SVG.

use std::ops::Range;

use anyhow::Result;
use dotzero_core::words::{printable, significant};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// They are told apart on white and on black, and with the usual kinds of colour blindness.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0x2f, 0x86, 0xd6),
    RGBColor(0xe0, 0x7b, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x99, 0x8f, 0x2a),
    RGBColor(0x88, 0x88, 0x88),
];
/// So that the page stays small however long the run.
const MOST_POINTS: usize = 120;
/// A shorter one marks its points.
const FEW_POINTS: usize = 25;
/// Points with a larger coordinate, or with one that is not a number, are left out.
const LARGEST: f64 = 1e15;

/// In pixels.
const LEGEND_ROW: u32 = 18;
/// In letters.
const LEGEND_WIDTH: usize = 76;

type Chart<'area, 'svg> = ChartContext<'area, SVGBackend<'svg>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// A value, and the ends of its interval.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// With no interval.
    pub fn exact(value: f64) -> Estimate {
        Estimate { value, low: value, high: value }
    }

    /// Their mean, from the lowest to the highest. `None` if there are none.
    pub fn of_sample(values: &[f64]) -> Option<Estimate> {
        let low = values.iter().copied().reduce(f64::min)?;
        let high = values.iter().copied().reduce(f64::max)?;
        Some(Estimate { value: values.iter().sum::<f64>() / values.len() as f64, low, high })
    }
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: Estimate,
}

impl Point {
    fn heights(&self) -> [f64; 3] {
        [self.y.value, self.y.low, self.y.high]
    }

    fn can_be_drawn(&self) -> bool {
        self.x.abs() < LARGEST && self.heights().iter().all(|height| height.abs() < LARGEST)
    }
}

/// The colour of the curve with this index.
pub fn css_colour(curve: usize) -> String {
    let RGBColor(red, green, blue) = COLOURS[curve % COLOURS.len()];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub struct Curve {
    pub label: String,
    /// By number.
    pub colour: usize,
    pub points: Vec<Point>,
}

impl Curve {
    fn rgb(&self) -> RGBColor {
        COLOURS[self.colour % COLOURS.len()]
    }
}

/// With a `title` it stands alone, and has a legend below it. `None` if there is nothing to draw.
pub fn draw(curves: &[Curve], x_name: &str, title: Option<&str>) -> Result<Option<String>> {
    let points = Vec::from_iter(curves.iter().map(|curve| (thinned(curve.points.clone()), curve.rgb())));
    if points.iter().all(|(points, _)| points.is_empty()) {
        return Ok(None);
    }

    let legend = if title.is_some() { legend_rows(curves) } else { Vec::new() };
    let (width, height) = if title.is_some() { (640, 400) } else { (400, 260) };

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (width, height + LEGEND_ROW * legend.len() as u32))
        .into_drawing_area();
    if title.is_some() {
        area.fill(&WHITE)?;
    }
    let (above, below) = area.split_vertically(height);
    draw_chart(&above, &points, x_name, title)?;

    for ((colour, text), top) in legend.into_iter().zip((0..).step_by(LEGEND_ROW as usize)) {
        if let Some(colour) = colour {
            below.draw(&Rectangle::new([(52, top + 4), (72, top + 8)], colour.filled()))?;
        }
        below.draw(&Text::new(text, (80, top), ("sans-serif", 16)))?;
    }

    area.present()?;
    drop((area, above, below));
    Ok(Some(svg))
}

/// A long label goes on in rows that have no colour.
fn legend_rows(curves: &[Curve]) -> Vec<(Option<RGBColor>, String)> {
    let mut rows: Vec<(Option<RGBColor>, String)> = Vec::new();

    for curve in curves {
        rows.push((Some(curve.rgb()), String::new()));
        for word in printable(&curve.label).split_inclusive(' ') {
            match rows.last_mut() {
                Some((_, row)) if row.is_empty() || row.len() + word.len() <= LEGEND_WIDTH => *row += word,
                _ => rows.push((None, word.into())),
            }
        }
    }
    rows
}

/// Only points that were measured. The next is always the one that the line so far misses by most, as in Douglas and
/// Peucker's algorithm, so a steep beginning keeps its shape.
fn thinned(mut points: Vec<Point>) -> Vec<Point> {
    points.retain(Point::can_be_drawn);
    if points.len() <= MOST_POINTS {
        return points;
    }

    let mut kept = vec![0, points.len() - 1];
    while kept.len() < MOST_POINTS {
        let mut worst = (0, f64::MIN);

        for pair in kept.windows(2) {
            let (left, right) = (points[pair[0]], points[pair[1]]);
            let slope = (right.y.value - left.y.value) / (right.x - left.x).max(f64::EPSILON);

            for (index, point) in points.iter().enumerate().take(pair[1]).skip(pair[0] + 1) {
                let miss = (left.y.value + slope * (point.x - left.x) - point.y.value).abs();
                if miss > worst.1 {
                    worst = (index, miss);
                }
            }
        }
        kept.insert(kept.partition_point(|&index| index < worst.0), worst.0);
    }
    kept.into_iter().map(|index| points[index]).collect()
}

fn draw_chart(
    area: &DrawingArea<SVGBackend, Shift>,
    curves: &[(Vec<Point>, RGBColor)],
    x_name: &str,
    title: Option<&str>,
) -> Result<()> {
    let all = || curves.iter().flat_map(|(points, _)| points);
    let x_range = padded_range(all().map(|point| point.x));
    let y_range = padded_range(all().flat_map(Point::heights));

    let mut builder = ChartBuilder::on(area);
    if let Some(title) = title {
        builder.caption(title, ("sans-serif", 20));
    }
    let mut chart =
        builder.margin(8).x_label_area_size(38).y_label_area_size(44).build_cartesian_2d(x_range, y_range)?;

    draw_axes(&mut chart, x_name)?;
    for (points, colour) in curves {
        draw_intervals(&mut chart, points, colour)?;
        draw_values(&mut chart, points, colour)?;
    }
    Ok(())
}

fn draw_axes(chart: &mut Chart, x_name: &str) -> Result<()> {
    chart
        .configure_mesh()
        .x_desc(x_name)
        .x_labels(7)
        .y_labels(7)
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style(("sans-serif", 16))
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12))
        .draw()?;
    Ok(())
}

/// A band around the curve, or a bar through a single point.
fn draw_intervals(chart: &mut Chart, points: &[Point], colour: &RGBColor) -> Result<()> {
    let lower_edge = points.iter().map(|point| (point.x, point.y.low));
    let upper_edge = points.iter().map(|point| (point.x, point.y.high));
    let outline: Vec<(f64, f64)> = lower_edge.chain(upper_edge.rev()).collect();

    if points.len() == 1 {
        chart.draw_series(LineSeries::new(outline, colour.mix(0.3).stroke_width(6)))?;
    } else if points.iter().any(|point| point.y.low < point.y.high) {
        chart.draw_series([Polygon::new(outline, colour.mix(0.2))])?;
    }
    Ok(())
}

fn draw_values(chart: &mut Chart, points: &[Point], colour: &RGBColor) -> Result<()> {
    let values = points.iter().map(|point| (point.x, point.y.value));
    let point_size = if points.len() <= FEW_POINTS { 3 } else { 0 };

    chart.draw_series(LineSeries::new(values, colour.filled().stroke_width(2)).point_size(point_size))?;
    Ok(())
}

/// A range with some room around the values, and never empty.
fn padded_range(values: impl Iterator<Item = f64>) -> Range<f64> {
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    for value in values {
        low = low.min(value);
        high = high.max(value);
    }

    let is_spread = high - low > 1e-6 * high.abs().max(1e-6);
    let padding = if is_spread { (high - low) / 25.0 } else { (high.abs() / 10.0).max(0.1) };
    low - padding..high + padding
}

fn label(value: &f64) -> String {
    if value.abs() >= 1e4 { short_number(value / 1000.0) + "k" } else { short_number(*value) }
}

fn short_number(value: f64) -> String {
    // A tick that should be at zero may miss it by a rounding error.
    let digits = significant((value * 1e9).round() / 1e9);
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').into() } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::groups::value_at;

    #[test]
    fn a_long_curve_is_thinned_but_true_at_every_time() {
        let rating = |x: f64| 300.0 * x.ln();
        let times = || (1..20_000).map(f64::from);
        let thin = thinned(times().map(|x| Point { x, y: Estimate::exact(rating(x)) }).collect());

        assert_eq!(thin.len(), MOST_POINTS);
        assert!(times().all(|x| (value_at(&thin, x).unwrap() - rating(x)).abs() < 1.0));
    }
}
