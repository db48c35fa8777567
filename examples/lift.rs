//! The kernel trick. No line separates two circles, but a plane does once they are lifted to
//! (x₁, x₂, −‖x‖²). A kernel finds the same boundary without lifting any point.

use rkbs::data::Generator;
use rkbs::kernel::Linear;
use rkbs::plot::{self, Figure, Lift};
use rkbs::{Point, Points, Result, Svc};
use rkbs_examples::{Accuracy, save};

fn lift(points: &Points) -> Result<Points> {
    let rows: Vec<_> = points.iter().map(|x| [x.get(0), x.get(1), -x.squared_norm()]).collect();
    Points::from_rows(&rows)
}

/// The dot product of two lifted points.
fn kernel(a: &Point, b: &Point) -> f64 {
    a.dot(b) + a.squared_norm() * b.squared_norm()
}

fn main() -> Result<()> {
    let data = Generator::circles().rows(300);
    let (x, y) = data.generate()?;
    let lifted = lift(&x)?;
    let plane = Svc::new(Linear).tolerance(1e-8).fit(&lifted, &y)?;
    let circle = Svc::new(kernel).tolerance(1e-8).fit(&x, &y)?;

    let line = Accuracy::measure(&data, 10, |x, y| Svc::new(Linear).fit(x, y))?;
    let accuracy = Accuracy::measure(&data, 10, |x, y| Svc::new(kernel).fit(x, y))?;
    println!("a line      {line}");
    println!("the kernel  {accuracy}   published: separates");
    let scores = plane.scores(&lifted)?.into_iter().zip(circle.scores(&x)?);
    let difference = scores.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    println!("The scores of the plane and of the kernel differ by at most {difference:.0e}.");

    let expansion = plane.expansion().expect("an Svc is a sum of kernel values");
    let weights = expansion.linear_weights().expect("the kernel is linear");
    let normal = [0, 1, 2].map(|axis| weights.get(0).map_or(0.0, |w| w.get(axis)));
    let above = Lift::new(&lifted, &y)
        .names(["x₁", "x₂", "−‖x‖²"])
        .plane(normal, expansion.functions()[0].offset)
        .title("Lifted, and cut by a plane")
        .subtitle("a linear SVM on (x₁, x₂, −‖x‖²)");
    let flat = plot::classifier(&circle, &x, &y)
        .title("The same boundary, from a kernel")
        .subtitle("K(x, y) = ⟨x, y⟩ + ‖x‖² ‖y‖²");
    save(&Figure::new().panel(above)?.panel(flat)?, "lift")
}
