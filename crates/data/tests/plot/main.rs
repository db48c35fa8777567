//! Pictures are read back, as XML and as pixels, and compared with what they should show.

mod awkward;
mod gallery;
mod geometry;

use rkbs_data::plot::{Figure, Plot};
use rkbs_kernel::{Point, Points, Result};

/// A model made from a function of one point.
fn each<T>(function: impl Fn(&Point) -> T) -> impl Fn(&Points) -> Result<Vec<T>> {
    move |points| Ok(points.iter().map(|point| function(&point)).collect())
}

fn svg(plot: impl Plot) -> String {
    Figure::new().panel(plot).unwrap().to_svg().unwrap()
}

/// The text of a document, which must be well formed, with a space between its pieces.
fn words(svg: &str) -> String {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts
        .map(|node| node.text().unwrap().trim())
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The features and labels of a shipped file.
fn shipped(name: &str) -> (Points, Vec<String>, Vec<String>) {
    let path = format!("{}/../../datasets/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.rsplit_once(',').unwrap());
    let names: Vec<_> = lines.next().unwrap().0.split(',').map(String::from).collect();
    let values = lines.clone().flat_map(|line| line.0.split(',').map(|v| v.parse().unwrap()));
    let points = Points::from_vec(values.collect(), names.len()).unwrap();
    (points, lines.map(|line| line.1.into()).collect(), names)
}
