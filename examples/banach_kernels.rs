//! The kernel of a Banach space need be neither symmetric nor positive definite. An ordinary SVM
//! then refuses it or promises no optimum, while the Banach SVM learns in the space itself.

use rkbs::data::Generator;
use rkbs::kernel::{Mgf, Twinpeak};
use rkbs::plot::{Axis, Figure, Lines, Series};
use rkbs::space::{AnySpace, Exponent};
use rkbs::{BanachSvc, Kernel, Point, Result, Svc};
use rkbs_examples::{Accuracy, regions, save, steps};

/// K(a, b) for two numbers.
fn at(kernel: &impl Kernel, a: f64, b: f64) -> Result<f64> {
    Ok(kernel.eval(&Point::from_slice(&[a])?, &Point::from_slice(&[b])?))
}

fn curve(name: &str, x: &[f64], f: impl Fn(f64) -> Result<f64>) -> Result<Series> {
    Ok(Series::new(name, x, &x.iter().map(|&x| f(x)).collect::<Result<Vec<_>>>()?))
}

/// The mgf kernel with its arguments in either order, and how far the two differ.
fn asymmetry(p: Exponent) -> Result<[Lines; 2]> {
    let (x, mgf) = (steps(-3.0, 1.5, 181), Mgf::new(p));
    let values = Lines::new(Axis::new("x"), Axis::new("kernel value"))
        .series(curve("K(x, 1)", &x, |x| at(&mgf, x, 1.0))?)
        .series(curve("K(1, x)", &x, |x| at(&mgf, 1.0, x))?);
    let mut gaps = Lines::new(Axis::new("x"), Axis::new("K(x, 1) − K(1, x)"));
    for p in [1.25, 1.5, 2.0, 3.0] {
        let mgf = Mgf::new(Exponent::from_p(p)?);
        let gap = |x| Ok(at(&mgf, x, 1.0)? - at(&mgf, 1.0, x)?);
        gaps = gaps.series(curve(&format!("p = {p}"), &x, gap)?);
    }
    Ok([
        values.title("The mgf kernel").subtitle("p = 1.5"),
        gaps.title("It is not symmetric").subtitle("unless p = 2"),
    ])
}

/// The twinpeak kernel and its Fourier transform, which would never be negative if the kernel
/// were positive definite (Bochner's theorem).
fn indefiniteness(p: Exponent) -> Result<[Lines; 2]> {
    let (z, step, t) = (steps(-6.0, 6.0, 241), 0.05, steps(0.005, 8.005, 801));
    let twinpeak = Twinpeak::new(p);
    let values: Vec<f64> = z.iter().map(|&z| at(&twinpeak, z, 0.0)).collect::<Result<_>>()?;
    let transform =
        |t: f64| z.iter().zip(&values).map(|(z, k)| step * k * (t * z).cos()).sum::<f64>();
    let mut sizes = Lines::new(Axis::new("frequency"), Axis::new("size of the transform").log());
    // One line for each stretch of one sign. Only the first two enter the legend.
    for (index, stretch) in t.chunk_by(|&a, &b| transform(a) * transform(b) > 0.0).enumerate() {
        let sign = usize::from(transform(stretch[0]) < 0.0);
        let name = if index < 2 { ["positive", "negative"][sign] } else { "" };
        sizes = sizes.series(curve(name, stretch, |t| Ok(transform(t).abs()))?.colour(sign));
    }
    let kernel = Lines::new(Axis::new("x"), Axis::new("kernel value"));
    Ok([
        kernel
            .series(Series::new("K(x, 0)", &z, &values))
            .title("The twinpeak kernel")
            .subtitle("p = 1.5"),
        sizes
            .title("It is not positive definite")
            .subtitle("its Fourier transform is negative in places"),
    ])
}

fn main() -> Result<()> {
    let p = Exponent::from_p(1.5)?;
    let data = Generator::moons().rows(200);
    let (x, y) = data.generate()?;

    if let Err(error) = Svc::new(Mgf::new(p)).fit(&x, &y) {
        println!("Svc with the mgf kernel: {error}");
    }
    for warning in Svc::new(Twinpeak::new(p)).fit(&x, &y)?.report().warnings() {
        println!("Svc with the twinpeak kernel: {warning}");
    }

    let mut figure = Figure::new();
    for (name, space, [kernel, flaw]) in [
        ("mgf", AnySpace::mgf(p), asymmetry(p)?),
        ("twinpeak", AnySpace::twinpeak(p), indefiniteness(p)?),
    ] {
        let svc = BanachSvc::new(space).c(100.0);
        let accuracy = Accuracy::measure(&data, 5, |x, y| svc.fit(x, y))?;
        println!("BanachSvc in the {name} space: {accuracy}");
        let model = svc.fit(&x, &y)?;
        let learned = regions(&x, &y, &model)
            .title(format!("Banach SVM in the {name} space"))
            .subtitle(format!("C = 100, held-out accuracy {accuracy}"));
        figure = figure.panel(kernel)?.panel(flaw)?.panel(learned)?;
    }
    save(&figure, "banach_kernels")
}
