//! Draws speed ratios, given on standard input as JSON triples of task, set and ratio, to a file.

use rkbs::plot::{Axis, Dots, Figure};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: chart FILE < TRIPLES")?;
    let triples: Vec<(String, String, f64)> = serde_json::from_reader(std::io::stdin())?;
    let mut figure = Figure::new().title("rkbs against the fastest peer on each set");
    for task in triples.chunk_by(|a, b| a.0 == b.0) {
        let dots = Dots::new(Axis::new("times as fast").log())
            .title(&task[0].0)
            .reference("fastest peer", 1.0);
        figure = figure
            .panel(task.iter().fold(dots, |dots, (_, set, ratio)| dots.dot(set, *ratio, 0.0)))?;
    }
    Ok(figure.save(path)?)
}
