//! A model explained on a table whose truth is known: a wave, a bowl, a step, a category, and a
//! column that plays no part.

use std::fmt::Write;

use rkbs::data::{Dataset, Reader, Source};
use rkbs::explain::Explainer;
use rkbs::{Result, TableRegressor, plot};
use rkbs_examples::{normal_samples, save};

const ROWS: usize = 1000;
const BONUSES: [(&str, f64); 3] = [("red", 0.0), ("green", 2.0), ("blue", -1.0)];
const NOISE: f64 = 0.3;

fn table(seed: u64) -> Result<Dataset> {
    let (draws, _) = normal_samples(5 * ROWS, 0.0, seed)?;
    let draws = Vec::from_iter(draws.iter().map(|draw| draw.get(0)));
    let mut text = String::from("wave,bowl,step,colour,idle,y\n");
    for (&[wave, bowl, step, idle, noise], (colour, bonus)) in
        draws.as_chunks().0.iter().zip(BONUSES.iter().cycle())
    {
        let y = 2.0 * (2.0 * wave).sin() + 0.5 * bowl * bowl + 1.5 * f64::from(step > 0.0) + bonus;
        let _ = writeln!(text, "{wave},{bowl},{step},{colour},{idle},{}", y + NOISE * noise);
    }
    Reader::new().read(Source::stream("table", text.as_bytes()))
}

fn main() -> Result<()> {
    let training = table(0)?;
    let svr = TableRegressor::new();
    let model = svr.fit(training.points(), &training.targets()?)?;
    let model = model.with_schema(training.schema().clone())?;

    let fresh = table(1)?;
    let found = Explainer::new().regressor(&model, fresh.points(), Some(&fresh.targets()?))?;
    println!("R² is {:.3}. With a column shuffled it falls by:", found.score);
    for column in &found.columns {
        println!("{:8} {:6.3} ± {:.3}", column.name, column.importance, column.spread);
    }
    save(&plot::explanation(&found)?, "explain")
}
