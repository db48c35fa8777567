//! The scores of a search as a picture.

use rkbs::Result;
use rkbs::data::Label;
use rkbs::plot::{Figure, HeatMap};
use rkbs::selection::Metric;
use rkbs_kernel::ensure;
use rkbs_solver::selection::Searched;

use rkbs_solver::notes::parameters;

/// Refuses, before the search, a parameter with too many values to draw.
pub fn check(name: &str, values: &[f64]) -> Result<()> {
    let most = HeatMap::MAX_SIDE;
    ensure!(values.len() <= most, Limit, "--plot shows at most {most} values of {name}");
    Ok(())
}

/// The first two parameters that vary, in rising order, with any others at their best values.
pub fn draw(searched: &Searched<Label>, data: &str) -> Result<Figure> {
    let (grid, best) = (&searched.grid, &searched.candidates[searched.best]);
    let mut axes = Vec::from_iter(0..grid.len());
    axes.sort_by_key(|&axis| grid[axis].1.len() == 1);
    let (shown, held) = axes.split_at(axes.len().min(2));
    let is_held = |parameters: &[(String, f64)]| {
        held.iter().all(|&axis| parameters[axis] == best.parameters()[axis])
    };
    let place = |parameters: &[(String, f64)]| {
        Vec::from_iter(shown.iter().rev().map(|&axis| parameters[axis].1))
    };
    let cells = searched.candidates.iter().filter(|candidate| is_held(candidate.parameters()));
    let mut cells =
        Vec::from_iter(cells.map(|cell| (place(cell.parameters()), cell.scores().mean())));
    cells.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("a grid's values are finite"));
    cells.dedup_by(|a, b| a.0 == b.0);

    let (metric, folds) = (axis_name(best.scores().metric()), best.scores().folds().len());
    let mut subtitle = format!("Mean {metric} of {folds} folds");
    if !held.is_empty() {
        let others = Vec::from_iter(held.iter().map(|&axis| best.parameters()[axis].clone()));
        subtitle += &format!(", at {}", parameters(&others));
    }
    let mut map = HeatMap::new(metric, &Vec::from_iter(cells.iter().map(|cell| cell.1)));
    for (side, (name, values)) in shown.iter().map(|&axis| &grid[axis]).enumerate() {
        let mut values = values.clone();
        values.sort_by(f64::total_cmp);
        values.dedup();
        map = if side == 0 { map.columns(name, &values) } else { map.rows(name, &values) };
    }
    let best = cells.iter().position(|cell| cell.0 == place(best.parameters()));
    let map = best.into_iter().fold(map, HeatMap::best);
    Figure::new().panel(map.title(format!("Parameter search on {data}")).subtitle(subtitle))
}

/// What a picture calls a metric.
pub fn axis_name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy
        | Metric::BalancedAccuracy
        | Metric::AveragePrecision
        | Metric::LogLoss => metric.to_string().replace('-', " "),
        Metric::Pinball => "pinball loss".into(),
        Metric::R2 => "R²".into(),
        _ => metric.to_string().to_uppercase(),
    }
}
