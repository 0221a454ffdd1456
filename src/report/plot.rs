//! Curves with intervals, as SVG.

use anyhow::Result;
use dotzero_core::words::significant;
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
/// A longer curve shows the means of neighbouring points, so the page stays small however long the run.
const MOST_POINTS: usize = 120;
/// A shorter one marks its points.
const FEW_POINTS: usize = 25;

/// x, y, and the low and the high end of y's interval.
pub type Point = [f64; 4];

pub fn css_colour(curve: usize) -> String {
    let RGBColor(red, green, blue) = COLOURS[curve % COLOURS.len()];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn thinned(mut points: Vec<Point>) -> Vec<Point> {
    points.retain(|point| point.iter().all(|value| value.abs() < 1e15));
    let mean = |near: &[Point]| {
        std::array::from_fn(|at| near.iter().map(|p| p[at]).sum::<f64>() / near.len() as f64)
    };
    points.chunks(points.len().div_ceil(MOST_POINTS).max(1)).map(mean).collect()
}

/// A range with some air around the values, and never empty.
fn range(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let air = if high - low > 1e-6 * high.abs().max(1e-6) {
        (high - low) / 25.0
    } else {
        (high.abs() / 10.0).max(0.1)
    };
    low - air..high + air
}

fn label(value: &f64) -> String {
    let (value, suffix) = if value.abs() >= 1e4 { (value / 1000.0, "k") } else { (*value, "") };
    let digits = significant((value * 1e9).round() / 1e9);
    format!(
        "{}{suffix}",
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits }
    )
}

/// `None` if there is nothing to draw.
pub fn draw(curves: impl Iterator<Item = Vec<Point>>, x_name: &str) -> Result<Option<String>> {
    let curves: Vec<Vec<Point>> = curves.map(thinned).collect();
    let all = || curves.iter().flatten();
    if all().next().is_none() {
        return Ok(None);
    }
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (400, 260)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .x_label_area_size(38)
        .y_label_area_size(44)
        .build_cartesian_2d(range(all().map(|p| p[0])), range(all().flat_map(|p| [p[1], p[2], p[3]])))?;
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
    for (points, colour) in curves.iter().zip(COLOURS.iter().cycle()) {
        let at = |column: usize| points.iter().map(move |point| (point[0], point[column]));
        if let [[x, _, low, high]] = points[..] {
            chart.draw_series(LineSeries::new([(x, low), (x, high)], colour.mix(0.3).stroke_width(6)))?;
        } else if points.iter().any(|point| point[2] < point[3]) {
            chart
                .draw_series([Polygon::new(at(2).chain(at(3).rev()).collect::<Vec<_>>(), colour.mix(0.2))])?;
        }
        let line = LineSeries::new(at(1), colour.filled().stroke_width(2));
        chart.draw_series(line.point_size(if points.len() <= FEW_POINTS { 3 } else { 0 }))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(Some(svg))
}
